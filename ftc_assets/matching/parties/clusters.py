"""Which unmatched parties are spellings of one name. Only those that links join to a changed one are compared."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

from ftc_assets.matching.matcher.spellings import Spelling, cluster
from ftc_assets.pipeline.revision import TOUCHED, Revision
from ftc_assets.schema.matching import PARTY_CANDIDATE, PARTY_CLUSTER

_SHARING = """
    CREATE TEMP TABLE sharing AS
    SELECT role, party, link FROM linked
    WHERE link IN (SELECT link FROM linked GROUP BY link HAVING count(*) > 1)
"""
_SPELLINGS = """
    SELECT party, coalesce(min(name), ''), coalesce(min(postcode), ''), array_to_string(min(ids), ' ')
    FROM party SEMI JOIN (FROM sharing WHERE {compared}) USING (role, party)
    GROUP BY party ORDER BY abs(sum(value)) DESC, party
"""


def save_clusters(revision: Revision, database: DuckDBPyConnection) -> None:
    """Follows the saving of the candidates. It adds to the touched parties all that are joined to them."""
    database.execute(f"CREATE TEMP TABLE linked AS {_links(revision.saved(PARTY_CANDIDATE))}; {_SHARING}")
    if revision.is_partial:
        former = f"SELECT link FROM ({_links(revision.last(PARTY_CANDIDATE))}) WHERE party IN ({TOUCHED})"
        revision.touch(f"SELECT party FROM linked WHERE link IN ({former})")
        while revision.touch(
            f"SELECT party FROM sharing WHERE link IN (SELECT link FROM sharing WHERE party IN ({TOUCHED}))"
        ):
            pass
    names = database.sql(_SPELLINGS.format(compared=revision.among("party"))).fetchall()
    rows = [
        {"party": names[member][0], "cluster": names[members[0]][0]}
        for members in cluster([Spelling(*details) for _, *details in names])
        for member in members
    ]
    database.register("clustered", pa.Table.from_pylist(rows, PARTY_CLUSTER.arrow))
    revision.save(PARTY_CLUSTER, "FROM clustered ORDER BY party")


def _links(candidates: str) -> str:
    return f"SELECT role, party, unnest(links) AS link FROM ({candidates}) WHERE rank = 1"
