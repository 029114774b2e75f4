"""What is kept from readers in a row that names a private person, as SQL over any table.

A table is covered if it has roles, or a column called `supplier` or `party`. Every text in such a row is withheld
unless it is known to be harmless, so a new table or column is safe without being declared.
"""

from itertools import combinations

import pyarrow as pa

from ftc_assets.schema.roles import Role
from ftc_assets.schema.table import TEXT, Column, Table

WITHHELD_NAME = "(personal name withheld)"
WITHHELD = "_withheld"
"""A table of each `_party` that is withheld, and the `_shown_as` that stands for it. `storage.screening` makes it."""

CONTRACTOR_ROLE = "contractor"
IS_EVIDENTLY_A_FIRM = (
    f"role = '{CONTRACTOR_ROLE}' AND value >= 10000000 AND (NOT _is_likely OR party ~ '.* [|] GB-COH-.*')"
)
"""A condition on `party_match` and a verdict, for one who is shown though unmatched. Each sign alone would mislead:
damages and land are paid for in millions, a sole trader may be given a framework's ceiling or another's company number,
and a rare name is only possibly a person's.
"""

_NAME_COLUMNS = ("party", "supplier")
_HARMLESS = {
    *("publisher", "file", "sheet", "file_id", "superseded_by", "url", "currency", "role", "verdict"),
    *("entity", "expense_type", "expense_area", "supplier_type"),
}
_AS_UNMATCHED = {
    "match_status": "'none'",
    "match_score": "0::DOUBLE",
    "match_reason": "'The name is withheld.'",
    "match_method": "'matcher'",
    "score": "NULL::DOUBLE",
}
"""A suggested match would give the name away."""


def naming_roles(table: Table) -> tuple[Role, ...]:
    """The roles in which its rows may name a person. A derived table is safe already, as are those that it reads."""
    if table.query:
        return ()
    if declared := table.withholds or table.roles:
        return declared
    texts = {column.name for column in table.columns if column.type == TEXT}
    return tuple(Role(name, name, by_name=True) for name in _NAME_COLUMNS if name in texts)


def without_persons(table: Table, rows: str) -> str:
    """The rows, with the withheld ones last.

    Each choice of withheld roles has a branch of its own, so that a filter on a name reaches the files in every one.
    """
    if not (roles := naming_roles(table)):
        return rows

    def branch(withheld: tuple[Role, ...]) -> str:
        values = (_masked(table, withheld, one) if withheld else _plain(table, roles, one) for one in table.columns)
        columns = ", ".join(f'{value} AS "{name}"' for value, name in zip(values, table.names, strict=True))
        joins = " ".join(
            f"{'JOIN' if role in withheld else 'ANTI JOIN'} {WITHHELD} AS _{role.name} "
            f"ON _{role.name}._party = {role.party}"
            for role in sorted(roles, key=lambda role: role not in withheld)
        )
        return f"SELECT {columns} FROM ({rows}) {joins}"

    choices = (some for count in range(1, len(roles) + 1) for some in combinations(roles, count))
    masked = " UNION ALL ".join(map(branch, choices))
    if any(role.name_column in table.key for role in roles):
        pooled = ", ".join(f'{_pooled(table, column)} AS "{column.name}"' for column in table.columns)
        masked = f"SELECT {pooled} FROM ({masked}) GROUP BY ALL"
    return f"{branch(())} UNION ALL {masked}"


def without_details(table: Table, rows: str, parties: Table, party_rows: str) -> str:
    """The rows, without the text of those for which the table of their parties withholds a name."""
    key, own = ", ".join(table.key), {name for role in table.roles for name in role.columns}
    named = " OR ".join(f"{role.party} IN (SELECT _party FROM {WITHHELD})" for role in parties.roles)
    details = [one.name for one in table.columns if _is_detail(table, table.roles, one) and one.name not in own]
    columns = ", ".join(
        f'if(_is_withheld, NULL, "{name}") AS "{name}"' if name in details else f'"{name}"' for name in table.names
    )
    return f"""
        SELECT {columns} FROM ({rows})
        LEFT JOIN (SELECT DISTINCT {key}, true AS _is_withheld FROM ({party_rows}) WHERE {named}) USING ({key})
    """


def _plain(table: Table, roles: tuple[Role, ...], column: Column) -> str:
    own = f'"{column.name}"'
    if column.name == "cluster":
        return f"if(cluster IN (SELECT _party FROM {WITHHELD}), NULL, cluster)"
    if "redacted" in table.names and _is_detail(table, roles, column):
        return f"if(redacted, NULL, {own})"
    return own


def _masked(table: Table, withheld: tuple[Role, ...], column: Column) -> str:
    own, roles = f'"{column.name}"', naming_roles(table)
    empty = f"if(false, {own}, NULL)"
    for role in roles:
        if column.name == role.name_column or (column.name, role.name_column) == ("name", "party"):
            return f"_{role.name}._shown_as" if role in withheld else own
        if column.name in role.telling_columns:
            return empty if role in withheld else own
    if column.name == "payee_class":
        return f"if(_{withheld[0].name}._shown_as = '{WITHHELD_NAME}', 'person', 'withheld')"
    return _AS_UNMATCHED.get(column.name) or (empty if _is_detail(table, roles, column) else own)


def _is_detail(table: Table, roles: tuple[Role, ...], column: Column) -> bool:
    declared = {name for role in roles for name in (role.name_column, role.currency)}
    is_text = column.type == TEXT or pa.types.is_nested(column.type)
    return is_text and not column.coded and column.name not in {*_HARMLESS, *table.key, *declared}


def _pooled(table: Table, column: Column) -> str:
    """Where the name is in the key, those withheld become one row, so that joins and totals stay right."""
    own = f'"{column.name}"'
    if column.name in table.key:
        return own
    if pa.types.is_integer(column.type):
        return f"sum({own})::BIGINT"
    if pa.types.is_decimal(column.type):
        return f"sum({own})::DECIMAL({column.type.precision}, {column.type.scale})"
    return f"{'max' if column.name.startswith('last') else 'min'}({own})"
