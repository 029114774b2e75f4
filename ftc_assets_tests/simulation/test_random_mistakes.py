"""Random sequences of loads, mistakes and their remedies leave the store equal to a simple model.

FTC_TEST_SEEDS=10 tries ten times as many.
"""

import os
from collections import Counter
from itertools import count
from random import Random

import pytest

from ftc_assets.catalogue import SOURCES
from ftc_assets.errors import FtcError
from ftc_assets.ingestion.rollback import roll_back, undo_rollback
from ftc_assets.storage.keys import spare_of
from ftc_assets_tests.support.charities import charity, offer

ROUNDS, KEPT = 3, 3


class User:
    """The model of a register is the list of the loads that stand; that of spending is the files that do."""

    def __init__(self, ftc, publishers, chance, folder):
        self.ftc, self.publishers, self.chance, self.folder = ftc, publishers, chance, folder
        self.loads, self.undone, self.refused, self.can_undo = [], [], [], 0
        self.amounts, self.removed, self.serial = {}, [], count(1000)

    @property
    def listed(self):
        return self.loads[-1] if self.loads else {number: f"Charity {number}" for number in range(30)}

    def run(self, names, **options):
        offer(self.publishers, [charity(number, Charity_name=name) for number, name in names.items()])
        return self.ftc.attempt("ccni", only=True, **options)

    def loaded(self, names):
        self.loads.append(names)
        self.undone, self.can_undo = [], min(KEPT, self.can_undo + 1)

    def load(self):
        names, new = dict(self.listed), next(self.serial)
        gone, renamed = self.chance.sample(sorted(names), 2)
        del names[gone]
        names |= {renamed: f"Renamed {new}", new: f"Charity {new}"}
        assert self.run(names) == []
        self.loaded(names)

    def bad_load(self):
        if not self.loads:
            self.load()
        numbers, names, new = list(self.listed), list(self.listed.values()), next(self.serial)
        wrong = self.chance.choice(
            [
                dict(zip(numbers[: len(numbers) * 3 // 4], names, strict=False)),
                dict(zip(numbers, names[1:] + names[:1], strict=True)),
                {next(self.serial): name for name in names},
            ]
        ) | {new: f"Charity {new}"}
        assert "is held back" in self.run(wrong)[0]
        return wrong

    def force(self):
        wrong = self.bad_load()
        assert self.run(wrong, force=True) == []
        self.loaded(wrong)

    def roll_back(self):
        if not self.can_undo:
            with pytest.raises(FtcError):
                roll_back(self.ftc.store, SOURCES["ccni"])
            return
        roll_back(self.ftc.store, SOURCES["ccni"])
        self.undone.append(self.loads.pop())
        self.refused.append(self.undone[-1])
        self.can_undo -= 1

    def undo_rollback(self):
        if self.undone:
            undo_rollback(self.ftc.store, SOURCES["ccni"])
            self.loads.append(self.undone.pop())
            self.refused.remove(self.loads[-1])
            self.can_undo += 1

    def fetch_what_was_rolled_back(self):
        if self.refused:
            assert self.run(self.chance.choice(self.refused), fresh=self.chance.random() < 0.5) == []

    def add(self):
        amount = next(self.serial)
        (file := self.folder / f"{amount}.csv").write_text(f"Date,Supplier,Amount\n01/04/2026,Firm {amount},{amount}\n")
        self.command("add", "spending", file, "--publisher", "Fenshire")
        self.ftc.build("spending", only=True, offline=True)
        self.amounts[file.name] = amount

    def remove(self):
        if self.removed and self.chance.random() < 0.4:
            self.command("remove", "spending", self.removed.pop(), "--undo")
        elif standing := sorted(self.amounts.keys() - set(self.removed)):
            self.removed.append(self.chance.choice(standing))
            self.command("remove", "spending", self.removed[-1])

    def damage_and_repair(self):
        datasets = self.ftc.store.prepare().datasets
        keys = {key for name in datasets if name.startswith(("ccni", "spending")) for key in datasets[name].in_use}
        keys |= {"manifest.json", *self.ftc.store.folder.keys("kept")}
        # Keys hold random letters, so the choice is made among their ends.
        key = self.chance.choice(sorted(keys, key=lambda key: (key.rpartition("/")[0], key.rpartition("-")[2], key)))
        file = self.ftc.home / self.chance.choice(
            [each for each in (key, spare_of(key)) if (self.ftc.home / each).exists()]
        )
        file.unlink() if self.chance.random() < 0.5 else file.write_bytes(file.read_bytes()[:-9])
        self.command("doctor", "--repair", "--from", self.folder)

    def command(self, *arguments):
        result = self.ftc(*arguments)
        assert result.exit_code == 0, (arguments, result.output)

    def check(self):
        versions, before = Counter(), {}
        for names in self.loads:
            versions.update(item for item in names.items() if before.get(item[0]) != item[1])
            before = names
        found = self.ftc.column("SELECT (id[8:]::INT - 100000, name, valid_to IS NULL) FROM organisation_history")
        assert Counter((number, name) for number, name, _ in found) == versions
        assert {number: name for number, name, is_current in found if is_current} == before
        paid = sorted(amount for name, amount in self.amounts.items() if name not in self.removed)
        assert self.ftc.column("SELECT amount::INT FROM payment ORDER BY 1") == paid


ACTIONS = (
    *(User.load, User.load, User.bad_load, User.force, User.roll_back, User.roll_back, User.undo_rollback),
    *(User.fetch_what_was_rolled_back, User.add, User.remove, User.damage_and_repair, User.damage_and_repair),
)


@pytest.mark.parametrize("seed", range(int(os.environ.get("FTC_TEST_SEEDS", 1))))
def test_after_any_sequence_of_mistakes_and_remedies_the_store_equals_the_model(seed, ftc, publishers, tmp_path):
    ftc.env["FTC_CACHE_HOURS"] = "0"
    (folder := tmp_path / "my files").mkdir()
    user = User(ftc, publishers, chance := Random(seed), folder)
    for action in chance.sample(ACTIONS * ROUNDS, len(ACTIONS) * ROUNDS):
        print(action.__name__)
        action(user)
        user.check()
    user.command("doctor")
