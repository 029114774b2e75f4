"""How a table declares the columns that name a party, so that it gets matching, review and totals by body."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Role:
    """A part that bodies play in a table's rows, such as recipient or funder. The other fields name its columns."""

    name: str
    """Singular, and used by no other table."""
    name_column: str
    postcode: str | None = None
    ids: tuple[str, ...] = ()
    """Org ids or register numbers, as the publisher states them. One counts only if the name bears it out."""
    date: str | None = None
    stray_date: str | None = None
    """True where the date is probably mistyped."""
    month: str | None = None
    """Stands in for a missing or stray date."""
    amount: str | None = None
    currency: str | None = None
    """If it is given, only amounts in GBP are added up."""
    by_name: bool = False
    """Rows with one name are one party, at its commonest postcode. Otherwise each postcode and id makes a party."""
    stated_by: tuple[str, ...] = ()
    """Who gave the name and the first id, so that names on which several agree become aliases.

    Two rows are independent if they differ in each of these. They may be columns of a view of the table.
    """

    @property
    def columns(self) -> list[str]:
        others = self.date, self.stray_date, self.month, self.amount, self.currency
        return [*self.telling_columns, *filter(None, others)]

    @property
    def telling_columns(self) -> list[str]:
        """Those whose values `party_match` shows."""
        return list(filter(None, (self.name_column, self.postcode, *self.ids)))

    @property
    def compact_postcode(self) -> str:
        """SQL for a row's postcode, in capitals and without spaces."""
        return f"""nullif(upper(replace("{self.postcode}", ' ', '')), '')""" if self.postcode else "NULL::VARCHAR"

    @property
    def stated_ids(self) -> list[str]:
        """SQL for each of a row's ids."""
        return [f"""nullif(trim("{column}"), '')""" for column in self.ids]

    @property
    def party(self) -> str:
        """SQL for a row's party, as `party_match` has it."""
        name = f'"{self.name_column}"'
        details = ", ".join([name, self.compact_postcode, *self.stated_ids])
        return name if self.by_name else f"nullif(concat_ws(' | ', {details}), '')"

    @property
    def join(self) -> str:
        """SQL to follow the table's name. It adds the matched body as `ROLE_match_id` and `ROLE_match_name`."""
        return f"""
            LEFT JOIN (
                SELECT party AS {self.name}_party, match_id AS {self.name}_match_id,
                    match_name AS {self.name}_match_name
                FROM party_match WHERE role = '{self.name}' AND match_status = 'matched'
            ) ON {self.name}_party = {self.party}
        """
