"""Lists and totals of any kind of award. Every total has a row for each currency."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from duckdb import DuckDBPyConnection

from ftc_assets.errors import FtcError, UnknownIdError
from ftc_assets.ids import is_only_an_id, possible_ids
from ftc_assets.queries.asking import asking_about, spelt_out
from ftc_assets.queries.bodies import one_body
from ftc_assets.queries.criteria import NO_CRITERIA, PERIODS, Criteria, has_words
from ftc_assets.queries.formats import MOST_TOLD, money, some_of
from ftc_assets.queries.groups import GROUP_TABLES, Group, find_group, group_notes
from ftc_assets.queries.listing import RowList
from ftc_assets.schema.awards import AwardKind, AwardSide
from ftc_assets.schema.groups import BODY_GROUP
from ftc_assets.schema.matching import PARTY_MATCH
from ftc_assets.schema.table import Table
from ftc_assets.storage.database import literal_list
from ftc_assets.storage.manifest import Manifest
from ftc_assets.wording import counted


@dataclass(frozen=True)
class Sought:
    """The body, group or name whose awards are wanted."""

    name: str
    ids: Sequence[str] = ()
    """Empty if no loaded register has it. `name` is then looked for as the publishers wrote it."""
    group: Group | None = None

    @classmethod
    def of(cls, database: DuckDBPyConnection, typed: str, group: bool = False) -> "Sought":
        if group:
            found = find_group(database, typed)
            return cls(found.name, found.ids, found)
        try:
            body = one_body(database, typed)
        except UnknownIdError:
            return cls(typed)
        return cls(body.name or body.id, body.ids) if body.records or body.ids[1:] else cls(typed)

    def condition(self, database: DuckDBPyConnection, side: AwardSide) -> str:
        if self.ids:
            lists = side.lists(asking_about(database, self.ids))
            return spelt_out(side.condition, **lists) if lists else "false"
        if not is_only_an_id(self.name):
            return has_words([side.role.name_column], self.name, whole=True)
        stated = " OR ".join(f"{column} IN ({literal_list(possible_ids(self.name))})" for column in side.role.ids)
        return f"({stated or 'false'})"


@dataclass(frozen=True)
class Awards:
    """Some of one kind's awards. Each field that is given narrows them."""

    database: DuckDBPyConnection
    kind: AwardKind
    receiver: Sought | None = None
    giver: Sought | None = None
    criteria: Criteria = NO_CRITERIA
    year: int | None = None
    by: Sequence[str] = ()
    """What `listing` totals them by, if anything."""

    @classmethod
    def typed(
        cls,
        database: DuckDBPyConnection,
        kind: AwardKind,
        body: str | None,
        giver: str | None,
        group: bool,
        criteria: Criteria,
        year: int | None,
        by: Sequence[str],
    ) -> "Awards":
        """Each party is an id or words of a name. `group` widens the body, or else the giver, or else ranks groups."""
        to = Sought.of(database, body, group) if body else None
        source = Sought.of(database, giver, group and not body) if giver else None
        groupings = [*["group"] * (group and not (to or source)), *filter(None, by)]
        return cls(database, kind, to, source, criteria, year, groupings)._of_either_side()

    def listing(self, briefly: bool = False) -> RowList:
        return self.totals(*self.by) if self.by else self.lines(briefly)

    def _of_either_side(self) -> "Awards":
        """Those that the receiver made, if it has made some and received none."""
        if self.giver or not self.receiver or not Awards(self.database, self.kind, giver=self.receiver).exist():
            return self
        has_received = Awards(self.database, self.kind, self.receiver).exist()
        return self if has_received else replace(self, receiver=None, giver=self.receiver)

    def exist(self) -> bool:
        return bool(self.database.execute(f"SELECT 1 {self._chosen} LIMIT 1").fetchall())

    def lines(self, briefly: bool = False) -> RowList:
        """Latest first, each with the address at which its publisher shows it. `briefly` leaves out ids and details."""
        kind, sides = self.kind, (self.kind.giver, self.kind.receiver)
        names = [f"{side.role.name_column} AS {side.word}" for side in sides]
        ids = [f"{side.role.name}_match_id AS {side.word}_id" for side in sides]
        facts = [f"{getattr(kind, name)} AS {name}" for name in ("title", "amount", "currency", "remark", "url")]
        parties = [f"{side.role.party} AS _{side.word}" for side in sides]
        more = [] if briefly else [*ids, *kind.key, *kind.details]
        return RowList(
            self.database,
            f"SELECT *, {', '.join(parties)} {self._chosen}",
            ", ".join([f"{kind.date} DESC NULLS LAST", *kind.key, f"_{kind.receiver.word}"]),
            columns=", ".join([f"{kind.date} AS date", *names, *facts, *more]),
            joins=" ".join(side.role.join for side in sides),
        )

    def totals(self, *by: str) -> RowList:
        """`amount`, `awards` and those `without_amount` for each group: in order of time, then largest first."""
        kind, sides = self.kind, {side.word: side.role for side in (self.kind.giver, self.kind.receiver)}
        by = tuple(dict.fromkeys(word.lower().replace("_", "-") for word in by))
        if unknown := [word for word in by if word not in groupings(kind)]:
            raise FtcError(f"There are no totals by '{unknown[0]}'. Choose from: {', '.join(groupings(kind))}.")
        periods = {word.replace("-", "_"): PERIODS[word].format(kind.date) for word in by if word in PERIODS}
        parties = {}
        for word, role in sides.items():
            if word in by:
                parties[word] = f"coalesce({role.name}_match_name, {role.name_column})"
                parties[f"{word}_id"] = f"{role.name}_match_id"
        joins = " ".join(role.join for word, role in sides.items() if word in by or "group" in by)
        if "group" in by:
            # A body that is in no group counts alone.
            role = kind.receiver.role
            parties["group_name"] = f"coalesce(_top_name, {role.name}_match_name, {role.name_column})"
            parties["group_id"] = f"coalesce(_top, {role.name}_match_id)"
            tops = "SELECT id AS _member, group_id AS _top, group_name AS _top_name FROM body_group"
            joins += f"LEFT JOIN ({tops}) ON _member = {role.name}_match_id"
        groups = "".join(f"{sql} AS {name}, " for name, sql in (periods | parties).items())
        return RowList(
            self.database,
            f"SELECT {groups} {kind.sums} FROM ({self._chosen}) {joins} GROUP BY ALL",
            ", ".join([*periods, "currency <> 'GBP'", "currency", "amount DESC NULLS LAST", *parties]),
        )

    def summary(self) -> str:
        """The totals, in a sentence."""
        totals, noun = self.totals().all(), self.kind.noun
        sums = [
            f"{money(row['amount'], row['currency'])} in {counted(row['awards'] - row['without_amount'], noun)}"
            for row in totals
            if row["amount"] is not None
        ]
        if unpriced := sum(row["without_amount"] for row in totals):
            sums.append(f"{counted(unpriced, noun)} with no amount that can be added up")
        return f"{self.title}: {' and '.join(sums) or 'none was found'}."

    @property
    def title(self) -> str:
        parties = [f"{word} {who.name}" for word, who in (("from", self.giver), ("to", self.receiver)) if who]
        return " ".join([self.kind.name.capitalize(), *parties])

    def notes(self, manifest: Manifest) -> Iterator[str]:
        """Sentences on what may be missing, or may not belong."""
        kind = self.kind
        if not manifest.files_of(kind.lines):
            yield f"No {kind.name} have been loaded. `ftc run {kind.name}` fetches them."
            return
        for side, who in ((kind.receiver, self.receiver), (kind.giver, self.giver)):
            yield from self._notes_on(side, who, manifest) if who else ()
        if self.receiver and not self.giver and Awards(self.database, kind, giver=self.receiver).exist():
            yield f"It has also made {kind.noun}s. Give it as the {kind.giver.word} to list those."
        yield kind.caveat
        yield from (row[0] for row in self.database.execute(kind.coverage).fetchall()) if kind.coverage else ()
        if (load := manifest.dataset(f"{kind.name}/parsed").load) and load.stated_date:
            yield f"The downloaded data is from {load.stated_date}."

    def _notes_on(self, side: AwardSide, who: Sought, manifest: Manifest) -> Iterator[str]:
        if who.group:
            yield from group_notes(manifest, who.group)
        role = side.role
        if who.ids:
            ids = literal_list(who.ids)
            doubtful = f"role = '{role.name}' AND match_status = 'review' AND match_id IN ({ids})"
            if names := self._some(f"SELECT DISTINCT name FROM party_match WHERE {doubtful}"):
                review = f"ftc review --role {role.name}"
                yield f"These may be {who.name} too, and count once `{review}` accepts them: {names}"
        else:
            if is_only_an_id(who.name):
                yield f"No loaded register has the id '{who.name}', so it was looked for as the publishers wrote it."
            if names := self._some(f"SELECT DISTINCT {role.name_column} {self._chosen}"):
                yield f"The names that fit, as published: {names}"
            body = f"{role.name}_match_name || ' (' || {role.name}_match_id || ')'"
            matched = f"SELECT DISTINCT {body} AS body FROM ({self._chosen}) {role.join} WHERE body IS NOT NULL"
            if names and (bodies := self._some(matched)):
                yield f"An id gives a body's {self.kind.noun}s under all its names: {bodies}"

    def _some(self, query: str) -> str:
        return some_of([str(row[0]) for row in self.database.execute(f"{query} ORDER BY 1").fetchmany(MOST_TOLD + 1)])

    @cached_property
    def _chosen(self) -> str:
        kind = self.kind
        texts = [kind.title, kind.giver.role.name_column, kind.receiver.role.name_column, *kind.texts]
        conditions = [
            self.receiver and self.receiver.condition(self.database, kind.receiver),
            self.giver and self.giver.condition(self.database, kind.giver),
            *self.criteria.conditions(texts, kind.date, kind.amount),
            self.year and f"year({kind.date}) = {self.year:d}",
        ]
        return f"FROM {kind.lines.name} WHERE {' AND '.join(str(one) for one in conditions if one) or 'true'}"


def award_tables(kind: AwardKind) -> tuple[Table, ...]:
    """The tables that these queries read."""
    return (kind.lines, PARTY_MATCH, BODY_GROUP, *GROUP_TABLES)


def groupings(kind: AwardKind) -> list[str]:
    return [kind.giver.word, kind.receiver.word, "group", *PERIODS]
