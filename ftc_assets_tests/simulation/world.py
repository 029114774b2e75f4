"""Publishers whose data changes from day to day, each with a model of what the store should hold of it."""

from copy import deepcopy
from datetime import date
from decimal import Decimal

from ftc_assets.catalogue import SOURCES
from ftc_assets.fetching.sample import zipped
from ftc_assets.ingestion.rollback import roll_back
from ftc_assets.ingestion.stored_snapshots import snapshots_in
from ftc_assets.sources.foerderdatenbank.site import EXPORT_URL
from ftc_assets_tests.sources.foerderdatenbank.invented import Programme, members
from ftc_assets_tests.sources.spending import files
from ftc_assets_tests.support.charities import as_csv, charity
from ftc_assets_tests.support.govuk import ASSETS, GovUk
from ftc_assets_tests.support.publishers import main_reply

MOODS = {"well": 6, "down": 1, "shrunk": 1, "garbled": 1}


class Listing:
    """A source whose every download is a whole list, here of names by number."""

    def __init__(self, name, url, render, history, size):
        self.name, self._url, self._render, self._history, self._size = name, url, render, history, size
        self._names = {number: f"First {name} {number}" for number in range(size)}
        self._offered = self._snapshot = None
        self._versions, self._current = [], {}
        self._before_loads, self._rolled_back = [], []

    def live(self, chance, mood, publishers):
        if chance.random() < 0.7:
            for number in chance.sample(range(self._size + 5), 2):
                self._names[number] = f"{chance.choice(['First', 'Second'])} {self.name} {number}"
        if len(self._names) > self._size and chance.random() < 0.7:
            del self._names[chance.choice(list(self._names))]
        listed = sorted(self._names.items())
        self._offered = {"well": dict(listed), "shrunk": dict(listed[: self._size // 2]), "garbled": {}}.get(mood)
        body = self._render(self._offered) if self._offered else "<html><body>Back soon</body></html>"
        publishers.serve(self._url, body, status=503 if mood == "down" else 200)

    def ran(self, today, killed, manifest):
        """Only the store can say how far a killed run got."""
        newest = snapshots_in(manifest.dataset(f"{self.name}/download"))[-1].confirmed_at
        stored = self._offered is not None and (not killed or newest.date() == today)
        if stored and (self._snapshot is None or self._snapshot[1] != self._offered):
            self._snapshot = today, self._offered
        if not killed or manifest.dataset(f"{self.name}/parsed").load.fetched_at == newest:
            self._load(*self._snapshot)

    def _load(self, day, names):
        gone = self._loaded.keys() - names.keys()
        renamed = [number for number, name in self._loaded.items() if names.get(number, name) != name]
        is_held_back = len(names) < 0.9 * len(self._current) or max(len(gone), len(renamed)) > 10
        if is_held_back or names in (self._loaded, *self._rolled_back):
            return
        self._before_loads = [*self._before_loads[-2:], deepcopy((self._versions, self._current))]
        for number in [number for number, version in self._current.items() if names.get(number) != version[0]]:
            self._current.pop(number)[2] = day
        for number in names.keys() - self._current.keys():
            self._versions.append(self._current.setdefault(number, [names[number], day, None]))

    @property
    def _loaded(self):
        return {number: version[0] for number, version in self._current.items()}

    def roll_back(self, ftc):
        """Returns whether it had a load to go back to."""
        if not (self._before_loads and self._before_loads[-1][1]):
            return False
        roll_back(ftc.store, SOURCES[self.name])
        self._rolled_back.append(self._loaded)
        self._versions, self._current = self._before_loads.pop()
        return True

    def expected(self):
        return sorted(map(tuple, self._versions))

    def found(self, ftc):
        return sorted(ftc.column(f"SELECT (name, valid_from::DATE, valid_to::DATE) FROM ({self._history})"))


class Spending:
    """A department that adds months, corrects them in place, sometimes back again, and loses files."""

    name = "spending"

    def __init__(self, publishers):
        self._site, self._day, self._well = GovUk(publishers), 0, True
        self._listed, self._seen = {}, {}
        self._add_month()

    def live(self, chance, mood, publishers):
        self._day += 1
        self._well = mood != "down"
        if chance.random() < 0.2:
            self._add_month()
        month = chance.choice(list(self._listed))
        if chance.random() < 0.3:
            self._listed[month] = chance.choice([30_000, 40_000, 50_000]), self._day
        elif mood == "shrunk" and len(self._listed) > 1 and self._seen.get(month) == self._listed[month]:
            del self._listed[month]
            publishers.serve(f"{ASSETS}/{month:%B-%Y}.csv", status=404)
            self._site.publish(f"{month:%B-%Y}", {}, day=self._day)
        for month, (amount, day) in self._listed.items():
            lines = [["Treasury", month, "Grant", *line] for line in _lines(month, amount)]
            self._site.publish(f"{month:%B-%Y}", {f"{month:%B-%Y}.csv": files.as_csv([files.HEADER, *lines])}, day=day)
        if not self._well:
            publishers.serve(f"{ASSETS}/*", status=503)

    def _add_month(self):
        year, month = divmod(len(self._listed | self._seen), 12)
        self._listed[date(2024 + year, month + 1, 15)] = 30_000, self._day

    def ran(self, today, killed, manifest):
        if self._well and not killed:
            self._seen |= self._listed

    def expected(self):
        return sorted((month, *line) for month, (amount, _) in self._seen.items() for line in _lines(month, amount))

    def found(self, ftc):
        return sorted(ftc.column("SELECT (date, supplier, transaction_number, amount) FROM payment"))


SUPPLIERS = ["Acme Paving", "Fen Hire", "Quay Print", "Tor Software"]


def _lines(month, first_amount):
    amounts = [first_amount, 61_000, 72_000, 83_000]
    return [(name, f"{month:%y%m}{n}", Decimal(amounts[n] + month.month)) for n, name in enumerate(SUPPLIERS)]


def sources(publishers):
    def register(name, row):
        def render(names):
            return as_csv([row(*record) for record in names.items()])

        return Listing(name, main_reply(name).url, render, f"FROM organisation_history WHERE spider = '{name}'", 40)

    def export(names):
        return zipped(members([Programme(f"Bund/p{number}", title) for number, title in names.items()]))

    return [
        register("ccni", lambda number, name: charity(number, Charity_name=name)),
        register("casc", lambda number, name: {"id": f"GB-CASC-{number:08}", "name": name, "postcode": "BD24 9ZX"}),
        register("mutuals", _society),
        Listing("foerderdatenbank", EXPORT_URL, export, "SELECT title AS name, * FROM funding_programme_history", 20),
        Spending(publishers),
    ]


def _society(number, name):
    return {
        "Full Registration Number": f"{9000 + number}R",
        "Society Name": name,
        "Society Status": "Registered",
        "Society Address": "2 Church Street, Ilkley, LS29 9ZB",
    }
