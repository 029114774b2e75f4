"""How a subject declares a table of awards, such as contracts or grants, to get a command, pages and downloads."""

from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import Any

from ftc_assets.schema.linkage import LINKED_ORGANISATION
from ftc_assets.schema.matching import PARTY_MATCH, SUPPLIER_ROLE
from ftc_assets.schema.payment_totals import SUPPLIER_TOTAL
from ftc_assets.schema.roles import Role
from ftc_assets.schema.section import Ask, PageSection, Topic
from ftc_assets.schema.spending import SPENDING_PUBLISHER
from ftc_assets.schema.table import Table

_MOST_PARTIES_ON_A_PAGE = 20
_PAID = """
    SELECT org_id, name, currency, sum(amount) AS amount
    FROM payment_supplier_total JOIN spending_publisher USING (publisher) WHERE supplier IN $suppliers GROUP BY ALL
"""
_PREFERRED = "SELECT org_id, preferred_id FROM linked_organisation WHERE org_id IN $payers"


@dataclass(frozen=True)
class AwardSide:
    """Those who make awards, or those who receive them."""

    word: str
    """What users call one, in options, parameters and headings."""
    role: Role

    @property
    def condition(self) -> str:
        """SQL for the lines of some `$parties`. Their `$names` let the others be passed over as they are read."""
        name = self.role.name_column
        return f"(({name} IN $names OR ({name} IS NULL AND '' IN $names)) AND {self.role.party} IN $parties)"

    def lists(self, ask: Ask) -> dict[str, tuple[str, ...]]:
        """Those that `condition` needs for a body; none if no party on this side is matched to it."""
        found = _matched(ask, self.role)
        return {"parties": tuple(found), "names": tuple(set(found.values()))} if found else {}


@dataclass(frozen=True, kw_only=True)
class AwardKind:
    """List it in the `AWARD_KINDS` of a subject's `tables.py`. Fields of type `str` name columns, unless they say."""

    name: str
    """That of its source, command, page and API route."""
    noun: str
    """The word for one."""
    lines: Table
    """One row for each award that counts and each party that received it, with the columns of both roles."""
    giver: AwardSide
    receiver: AwardSide
    key: tuple[str, ...]
    """Tells awards apart."""
    date: str
    amount: str
    """What may be added up over lines. Null where there is no such figure."""
    currency: str = "currency"
    title: str = "title"
    url: str = "url"
    """Where the publisher shows it."""
    texts: tuple[str, ...] = ()
    """Searched for words, besides the title and the parties' names."""
    remark: str = "NULL::VARCHAR"
    """SQL for what a reader must know of a line, such as why it has no amount."""
    details: tuple[str, ...] = ()
    """More columns for downloads and JSON."""
    caveat: str
    """Sentences on what the amounts are, and on why an award that is not found may exist."""
    coverage: str = ""
    """SQL for sentences on what is loaded, one a row. It may read the tables behind the lines."""

    @property
    def sums(self) -> str:
        """SQL for a group's totals. An award with no amount is counted with those in sterling."""
        awards = f"count(DISTINCT ({', '.join(self.key)}))"
        return f"""
            if({self.amount} IS NULL, 'GBP', {self.currency}) AS currency, sum({self.amount}) AS amount,
            {awards} AS awards, {awards} FILTER ({self.amount} IS NULL) AS without_amount
        """

    def sections(self, received: str, made: str) -> tuple[PageSection, PageSection]:
        """A body's awards by whom they are from, beside what each has paid it; and those that it made. Give titles."""
        reads = (self.lines, PARTY_MATCH, SUPPLIER_TOTAL, SPENDING_PUBLISHER, LINKED_ORGANISATION)
        section = partial(AwardSection, reads=reads, kind=self)
        beside = f"Paid is all that the same {self.giver.word} has published paying it, for anything and at any time."
        note = f"{beside} The two must not be added together. {self.caveat}"
        to, by = self._by_party(self.receiver, self.giver), self._by_party(self.giver, self.receiver)
        return (
            section(name=self.name, title=received, query=to, note=note, side=self.receiver),
            section(name=f"{self.name}_made", title=made, query=by, note=self.caveat, side=self.giver),
        )

    def _by_party(self, own: AwardSide, other: AwardSide) -> str:
        role = other.role
        return f"""
            FROM (
                SELECT
                    coalesce({role.name}_match_name, {role.name_column}) AS {other.word}, {role.name}_match_id AS id,
                    {self.sums}, min({self.date}) AS first, max({self.date}) AS last
                FROM (FROM {self.lines.name} WHERE {own.condition}) {role.join} GROUP BY ALL
            )
            ORDER BY currency <> 'GBP', currency, amount DESC NULLS LAST, 1, id LIMIT {_MOST_PARTIES_ON_A_PAGE}
        """


@dataclass(frozen=True, kw_only=True)
class AwardSection(PageSection):
    topic: Topic = "money"
    kind: AwardKind
    side: AwardSide
    """The body's."""
    template: str = "award_section.html"

    def rows(self, ask: Ask) -> list[dict[str, Any]]:
        lists = self.side.lists(ask)
        awards = ask(self.query, **lists) if lists else []
        if self.side is self.kind.giver or not awards:
            return awards
        payers = _payers(ask)
        return [award | {"paid": self._paid_beside(award, payers)} for award in awards]

    def _paid_beside(self, award: dict[str, Any], payers: list[dict[str, Any]]) -> Decimal | None:
        def is_giver(payer: dict[str, Any]) -> bool:
            if payer["id"] and award["id"]:
                return bool(payer["id"] == award["id"])
            return bool(payer["name"].lower() == (award[self.kind.giver.word] or "").lower())

        amounts = [payer["amount"] for payer in payers if payer["currency"] == award["currency"] and is_giver(payer)]
        return sum(amounts, Decimal(0)) if amounts else None


def _payers(ask: Ask) -> list[dict[str, Any]]:
    """What each publisher has paid the body, with its preferred `id`. A join would read every linked id."""
    if not (suppliers := tuple(_matched(ask, SUPPLIER_ROLE))):
        return []
    payers = ask(_PAID, suppliers=suppliers)
    linked = ask(_PREFERRED, payers=tuple(payer["org_id"] for payer in payers if payer["org_id"]))
    preferred = {row["org_id"]: row["preferred_id"] for row in linked}
    return [payer | {"id": preferred.get(payer["org_id"], payer["org_id"])} for payer in payers]


def _matched(ask: Ask, role: Role) -> dict[str, str]:
    """The body's parties in a role, each with its name. A further condition would keep DuckDB from using an index."""
    rows = ask("SELECT role, party, name, match_status FROM party_match WHERE match_id IN $ids")
    return {
        one["party"]: one["name"] or "" for one in rows if (one["role"], one["match_status"]) == (role.name, "matched")
    }
