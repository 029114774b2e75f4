"""What is kept from readers in a row that names a private person, as SQL over any table.

A table is covered if it has roles, or a column called `supplier` or `party`. Every text in such a row is withheld
unless it is known to be harmless, so a new table or column is safe without being declared.
"""

import pyarrow as pa

from ftc_assets.schema.roles import Role
from ftc_assets.schema.table import TEXT, Column, Table

WITHHELD_NAME = "(personal name withheld)"
WITHHELD = "_withheld"
"""A table of each `_party` that is withheld, and the `_shown_as` that stands for it. `storage.screening` makes it."""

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
    """The rows, with the withheld ones last. They are kept apart so that a filter on a name still skips row groups."""
    if not (roles := naming_roles(table)):
        return rows
    joins = {role: f"JOIN {WITHHELD} AS _{role.name} ON _{role.name}._party = {role.party}" for role in roles}
    plain = ", ".join(f'{_plain(table, roles, column)} AS "{column.name}"' for column in table.columns)
    masked = ", ".join(f'{_masked(table, roles, column)} AS "{column.name}"' for column in table.columns)
    withheld = f"""
        SELECT {masked} FROM ({rows}) {" ".join(f"LEFT {join}" for join in joins.values())}
        WHERE {" OR ".join(f"_{role.name}._party IS NOT NULL" for role in roles)}
    """
    if any(role.name_column in table.key for role in roles):
        pooled = ", ".join(f'{_pooled(table, column)} AS "{column.name}"' for column in table.columns)
        withheld = f"SELECT {pooled} FROM ({withheld}) GROUP BY ALL"
    return f"SELECT {plain} FROM ({rows}) {' '.join(f'ANTI {join}' for join in joins.values())} UNION ALL {withheld}"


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


def _masked(table: Table, roles: tuple[Role, ...], column: Column) -> str:
    own = f'"{column.name}"'
    for role in roles:
        if column.name == role.name_column or (column.name, role.name_column) == ("name", "party"):
            return f"coalesce(_{role.name}._shown_as, {own})"
        if column.name in role.telling_columns:
            return f"if(_{role.name}._party IS NULL, {own}, NULL)"
    if column.name == "payee_class":
        return f"if(_{roles[0].name}._shown_as = '{WITHHELD_NAME}', 'person', 'withheld')"
    return _AS_UNMATCHED.get(column.name) or (f"if(false, {own}, NULL)" if _is_detail(table, roles, column) else own)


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
