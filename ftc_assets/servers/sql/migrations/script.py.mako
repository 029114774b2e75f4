"""${message}."""

import sqlalchemy as sa
from alembic import op

from ftc_assets.servers.sql.tables import JSON
${imports if imports else ""}
revision = ${repr(up_revision)}
down_revision = ${repr(down_revision)}

<%def name="commands(text)">${"\n".join(line for line in (text or "pass").splitlines() if "###" not in line).strip()}</%def>

def upgrade() -> None:
    ${commands(upgrades)}


def downgrade() -> None:
    ${commands(downgrades)}
