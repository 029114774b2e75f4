"""How a subject declares a table of awards, such as contracts or grants, to get a command, pages and downloads."""

from dataclasses import dataclass

from ftc_assets.schema.linkage import LINKED_ORGANISATION
from ftc_assets.schema.matching import PARTY_MATCH, SUPPLIER_MATCH
from ftc_assets.schema.payment_totals import SUPPLIER_TOTAL
from ftc_assets.schema.roles import Role
from ftc_assets.schema.section import PageSection, Topic
from ftc_assets.schema.spending import SPENDING_PUBLISHER
from ftc_assets.schema.table import Table

_MOST_PARTIES_ON_A_PAGE = 20


@dataclass(frozen=True)
class AwardSide:
    """Those who make awards, or those who receive them."""

    word: str
    """What users call one, in options, parameters and headings."""
    role: Role

    def names(self, ids: str) -> str:
        """SQL for the names, perhaps empty, of this side's parties that are matched to a body in that SQL list."""
        return f"SELECT DISTINCT coalesce(name, '') {self._matches(ids)}"

    def matched_to(self, ids: str, names: str) -> str:
        """A condition on the lines: their party on this side is matched to one of those bodies.

        It needs their `names` spelt out in another list, as that passes over the other lines while they are read.
        """
        role = self.role
        return f"(coalesce({role.name_column}, '') IN {names} AND {role.party} IN (SELECT party {self._matches(ids)}))"

    def _matches(self, ids: str) -> str:
        return f"FROM party_match WHERE role = '{self.role.name}' AND match_status = 'matched' AND match_id IN {ids}"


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
        payments = (SUPPLIER_TOTAL, SUPPLIER_MATCH, SPENDING_PUBLISHER, LINKED_ORGANISATION)
        beside = f"Paid is all that the same {self.giver.word} has published paying it, for anything and at any time."
        return (
            AwardSection(
                name=self.name,
                title=received,
                reads=(self.lines, PARTY_MATCH, *payments),
                query=_BESIDE_PAYMENTS.format(awards=self._by_party(self.receiver, self.giver), word=self.giver.word),
                note=f"{beside} The two must not be added together. {self.caveat}",
                only_if=self.receiver.names("$ids"),
                kind=self,
                side=self.receiver,
            ),
            AwardSection(
                name=f"{self.name}_made",
                title=made,
                reads=(self.lines, PARTY_MATCH),
                query=self._by_party(self.giver, self.receiver),
                note=self.caveat,
                only_if=self.giver.names("$ids"),
                kind=self,
                side=self.giver,
            ),
        )

    def _by_party(self, own: AwardSide, other: AwardSide) -> str:
        role = other.role
        return f"""
            FROM (
                SELECT
                    coalesce({role.name}_match_name, {role.name_column}) AS {other.word}, {role.name}_match_id AS id,
                    {self.sums}, min({self.date}) AS first, max({self.date}) AS last
                FROM (FROM {self.lines.name} WHERE {own.matched_to("$ids", "$found")}) {role.join} GROUP BY ALL
            )
            ORDER BY {_LARGEST_FIRST}, 1, id LIMIT {_MOST_PARTIES_ON_A_PAGE}
        """


@dataclass(frozen=True, kw_only=True)
class AwardSection(PageSection):
    topic: Topic = "money"
    kind: AwardKind
    side: AwardSide
    """The body's."""
    template: str = "award_section.html"


_LARGEST_FIRST = "currency <> 'GBP', currency, amount DESC NULLS LAST"
_BESIDE_PAYMENTS = f"""
    WITH payer AS (
        SELECT publisher, coalesce(preferred_id, org_id) AS id, spending_publisher.name
        FROM spending_publisher LEFT JOIN linked_organisation USING (org_id)
    ),
    paid AS (
        SELECT publisher, currency, sum(amount) AS amount FROM {SUPPLIER_TOTAL.name}
        WHERE supplier IN (SELECT supplier FROM supplier_match WHERE match_status = 'matched' AND match_id IN $ids)
        GROUP BY ALL
    )
    SELECT *, (
        SELECT sum(paid.amount) FROM paid JOIN payer USING (publisher)
        WHERE paid.currency = award.currency
            AND coalesce(payer.id = award.id, lower(payer.name) = lower(award.{{word}}))
    ) AS paid
    FROM ({{awards}}) AS award ORDER BY {_LARGEST_FIRST}, {{word}}, id
"""
