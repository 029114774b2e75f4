"""Add the tables of the second release."""

import sqlalchemy as sa
from alembic import op

from ftc_assets.servers.sql.tables import JSON

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "area_of_operation",
        sa.Column("org_id", sa.Text(), nullable=False),
        sa.Column("area_type", sa.Text(), nullable=False),
        sa.Column("area", sa.Text(), nullable=False),
        sa.Column("parent_area", sa.Text(), nullable=True),
        sa.Column("area_codes", JSON, nullable=True),
        sa.PrimaryKeyConstraint("org_id", "area_type", "area", name=op.f("ftc_pk_area_of_operation")),
    )
    op.create_table(
        "body",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("type", sa.Text(), nullable=True),
        sa.Column("active", sa.Boolean(), nullable=True),
        sa.Column("status", sa.Text(), nullable=True),
        sa.Column("register", sa.Text(), nullable=True),
        sa.Column("charity_number", sa.Text(), nullable=True),
        sa.Column("company_number", sa.Text(), nullable=True),
        sa.Column("town", sa.Text(), nullable=True),
        sa.Column("postcode", sa.Text(), nullable=True),
        sa.Column("district", sa.Text(), nullable=True),
        sa.Column("district_code", sa.Text(), nullable=True),
        sa.Column("region", sa.Text(), nullable=True),
        sa.Column("country", sa.Text(), nullable=True),
        sa.Column("income", sa.BigInteger(), nullable=True),
        sa.Column("income_date", sa.Date(), nullable=True),
        sa.Column("registered", sa.Date(), nullable=True),
        sa.Column("removed", sa.Date(), nullable=True),
        sa.Column("website", sa.Text(), nullable=True),
        sa.Column("successor_id", sa.Text(), nullable=True),
        sa.Column("warnings", sa.Text(), nullable=True),
        sa.Column("warning_details", sa.Text(), nullable=True),
        sa.Column("spending", sa.BigInteger(), nullable=True),
        sa.Column("government_income", sa.BigInteger(), nullable=True),
        sa.Column("government_share", sa.Double(), nullable=True),
        sa.Column("reserves", sa.BigInteger(), nullable=True),
        sa.Column("staff", sa.BigInteger(), nullable=True),
        sa.Column("accounts_category", sa.Text(), nullable=True),
        sa.Column("size_proxy", sa.Text(), nullable=True),
        sa.Column("causes", sa.Text(), nullable=True),
        sa.Column("operates_in", sa.Text(), nullable=True),
        sa.Column("group_id", sa.Text(), nullable=True),
        sa.Column("group_name", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("ftc_pk_body")),
    )
    op.create_index("ftc_ix_body_name", "body", ["name"], unique=False)
    op.create_table(
        "body_warning",
        sa.Column("org_id", sa.Text(), nullable=True),
        sa.Column("kind", sa.Text(), nullable=True),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.Column("date", sa.Date(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("source", sa.Text(), nullable=True),
    )
    op.create_table(
        "charity_event",
        sa.Column("org_id", sa.Text(), nullable=True),
        sa.Column("event", sa.Text(), nullable=True),
        sa.Column("date", sa.Date(), nullable=True),
        sa.Column("position", sa.BigInteger(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("other_id", sa.Text(), nullable=True),
        sa.Column("other_name", sa.Text(), nullable=True),
    )
    op.create_table(
        "charity_policy", sa.Column("org_id", sa.Text(), nullable=True), sa.Column("policy", sa.Text(), nullable=True)
    )
    op.create_table(
        "classification",
        sa.Column("org_id", sa.Text(), nullable=False),
        sa.Column("scheme", sa.Text(), nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("org_id", "scheme", "code", name=op.f("ftc_pk_classification")),
    )
    op.create_table(
        "classification_code",
        sa.Column("scheme", sa.Text(), nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=True),
        sa.Column("parent_code", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("scheme", "code", name=op.f("ftc_pk_classification_code")),
    )
    op.create_table(
        "contract_award",
        sa.Column("ocid", sa.Text(), nullable=False),
        sa.Column("award_id", sa.Text(), nullable=False),
        sa.Column("service", sa.Text(), nullable=True),
        sa.Column("title", sa.Text(), nullable=True),
        sa.Column("buyer_name", sa.Text(), nullable=True),
        sa.Column("buyer_postcode", sa.Text(), nullable=True),
        sa.Column("buyer_org_id", sa.Text(), nullable=True),
        sa.Column("buyer_ppon", sa.Text(), nullable=True),
        sa.Column("awarded", sa.Date(), nullable=True),
        sa.Column("status", sa.Text(), nullable=True),
        sa.Column("starts", sa.Date(), nullable=True),
        sa.Column("ends", sa.Date(), nullable=True),
        sa.Column("value", sa.Numeric(precision=18, scale=2), nullable=True),
        sa.Column("currency", sa.Text(), nullable=True),
        sa.Column("counted_value", sa.Numeric(precision=18, scale=2), nullable=True),
        sa.Column("not_counted", sa.Text(), nullable=True),
        sa.Column("counted_ocid", sa.Text(), nullable=True),
        sa.Column("counted_award_id", sa.Text(), nullable=True),
        sa.Column("suppliers", sa.BigInteger(), nullable=True),
        sa.Column("framework", sa.Boolean(), nullable=True),
        sa.Column("published", sa.Date(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("ocid", "award_id", name=op.f("ftc_pk_contract_award")),
    )
    op.create_table(
        "contract_supplier",
        sa.Column("ocid", sa.Text(), nullable=False),
        sa.Column("award_id", sa.Text(), nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("supplier_name", sa.Text(), nullable=True),
        sa.Column("supplier_postcode", sa.Text(), nullable=True),
        sa.Column("supplier_org_id", sa.Text(), nullable=True),
        sa.Column("supplier_ppon", sa.Text(), nullable=True),
        sa.Column("awarded", sa.Date(), nullable=True),
        sa.Column("counted_value", sa.Numeric(precision=18, scale=2), nullable=True),
        sa.Column("currency", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("ocid", "award_id", "position", name=op.f("ftc_pk_contract_supplier")),
    )
    op.create_table(
        "dissolved_company",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("number", sa.Text(), nullable=True),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("category", sa.Text(), nullable=True),
        sa.Column("status", sa.Text(), nullable=True),
        sa.Column("incorporated", sa.Date(), nullable=True),
        sa.Column("dissolved", sa.Date(), nullable=True),
        sa.Column("town", sa.Text(), nullable=True),
        sa.Column("postcode", sa.Text(), nullable=True),
        sa.Column("sic_codes", JSON, nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("ftc_pk_dissolved_company")),
    )
    op.create_index("ftc_ix_dissolved_company_name", "dissolved_company", ["name"], unique=False)
    op.create_table(
        "filed_holding",
        sa.Column("child_id", sa.Text(), nullable=True),
        sa.Column("owner_name", sa.Text(), nullable=True),
        sa.Column("owner_number", sa.Text(), nullable=True),
        sa.Column("country", sa.Text(), nullable=True),
        sa.Column("jurisdiction", sa.Text(), nullable=True),
        sa.Column("stated_id", sa.Text(), nullable=True),
        sa.Column("control", sa.Text(), nullable=True),
        sa.Column("natures", JSON, nullable=True),
        sa.Column("notified", sa.Date(), nullable=True),
        sa.Column("ceased", sa.Boolean(), nullable=True),
        sa.Column("ceased_on", sa.Date(), nullable=True),
    )
    op.create_table(
        "finance_year",
        sa.Column("org_id", sa.Text(), nullable=False),
        sa.Column("year_end", sa.Date(), nullable=False),
        sa.Column("income", sa.BigInteger(), nullable=True),
        sa.Column("spending", sa.BigInteger(), nullable=True),
        sa.Column("government_grants", sa.BigInteger(), nullable=True),
        sa.Column("government_contracts", sa.BigInteger(), nullable=True),
        sa.Column("donations", sa.BigInteger(), nullable=True),
        sa.Column("income_and_endowments", sa.BigInteger(), nullable=True),
        sa.Column("revaluation_gain", sa.BigInteger(), nullable=True),
        sa.Column("reserves", sa.BigInteger(), nullable=True),
        sa.Column("net_assets", sa.BigInteger(), nullable=True),
        sa.Column("staff", sa.BigInteger(), nullable=True),
        sa.Column("volunteers", sa.BigInteger(), nullable=True),
        sa.Column("year_start", sa.Date(), nullable=True),
        sa.Column("consolidated", sa.Boolean(), nullable=True),
        sa.Column("accounts_qualified", sa.Boolean(), nullable=True),
        sa.Column("suppressed", sa.Boolean(), nullable=True),
        sa.Column("return_due", sa.Date(), nullable=True),
        sa.Column("return_received", sa.Date(), nullable=True),
        sa.Column("accounts_received", sa.Date(), nullable=True),
        sa.Column("source", sa.Text(), nullable=True),
        sa.Column("days", sa.BigInteger(), nullable=True),
        sa.Column("days_late", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("org_id", "year_end", name=op.f("ftc_pk_finance_year")),
    )
    op.create_table(
        "grant_award",
        sa.Column("id", sa.Text(), nullable=True),
        sa.Column("title", sa.Text(), nullable=True),
        sa.Column("description", sa.Text(), nullable=True),
        sa.Column("amount", sa.Numeric(precision=18, scale=2), nullable=True),
        sa.Column("currency", sa.Text(), nullable=True),
        sa.Column("awarded", sa.Date(), nullable=True),
        sa.Column("starts", sa.Text(), nullable=True),
        sa.Column("ends", sa.Text(), nullable=True),
        sa.Column("register_year", sa.Text(), nullable=True),
        sa.Column("programme", sa.Text(), nullable=True),
        sa.Column("regrant_type", sa.Text(), nullable=True),
        sa.Column("to_individual", sa.Boolean(), nullable=True),
        sa.Column("recipient_name", sa.Text(), nullable=True),
        sa.Column("recipient_postcode", sa.Text(), nullable=True),
        sa.Column("recipient_stated_id", sa.Text(), nullable=True),
        sa.Column("recipient_org_id", sa.Text(), nullable=True),
        sa.Column("recipient_company_id", sa.Text(), nullable=True),
        sa.Column("funder_name", sa.Text(), nullable=True),
        sa.Column("funder_org_id", sa.Text(), nullable=True),
        sa.Column("managed_by", sa.Text(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("file_id", sa.Text(), nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("publisher", sa.Text(), nullable=True),
        sa.Column("dataset", sa.Text(), nullable=True),
        sa.Column("licence", sa.Text(), nullable=True),
        sa.Column("licence_url", sa.Text(), nullable=True),
        sa.Column("source_url", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("file_id", "position", name=op.f("ftc_pk_grant_award")),
    )
    op.create_table(
        "grant_file",
        sa.Column("file_id", sa.Text(), nullable=True),
        sa.Column("dataset_id", sa.Text(), nullable=True),
        sa.Column("publisher", sa.Text(), nullable=True),
        sa.Column("dataset", sa.Text(), nullable=True),
        sa.Column("licence", sa.Text(), nullable=True),
        sa.Column("licence_url", sa.Text(), nullable=True),
        sa.Column("file", sa.Text(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("page_url", sa.Text(), nullable=True),
        sa.Column("fetched", sa.DateTime(), nullable=True),
        sa.Column("outcome", sa.Text(), nullable=True),
        sa.Column("cause", sa.Text(), nullable=True),
        sa.Column("grants", sa.BigInteger(), nullable=True),
        sa.Column("counted", sa.BigInteger(), nullable=True),
        sa.Column("notes", JSON, nullable=True),
    )
    op.create_index("ftc_ix_grant_file_file_id", "grant_file", ["file_id"], unique=False)
    op.create_table(
        "group_member",
        sa.Column("org_id", sa.Text(), nullable=False),
        sa.Column("top_id", sa.Text(), nullable=True),
        sa.Column("parent_id", sa.Text(), nullable=True),
        sa.Column("basis", sa.Text(), nullable=True),
        sa.Column("body_id", sa.Text(), nullable=True),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("depth", sa.BigInteger(), nullable=True),
        sa.Column("position", sa.BigInteger(), nullable=True),
        sa.Column("below", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("org_id", name=op.f("ftc_pk_group_member")),
    )
    op.create_index("ftc_ix_group_member_name", "group_member", ["name"], unique=False)
    op.create_table(
        "left_out_row",
        sa.Column("publisher", sa.Text(), nullable=True),
        sa.Column("file", sa.Text(), nullable=True),
        sa.Column("sheet", sa.Text(), nullable=True),
        sa.Column("row", sa.BigInteger(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("amount", sa.Numeric(precision=18, scale=2), nullable=True),
        sa.Column("file_id", sa.Text(), nullable=True),
    )
    op.create_index("ftc_ix_left_out_row_file_id", "left_out_row", ["file_id"], unique=False)
    op.create_table(
        "ownership",
        sa.Column("child_id", sa.Text(), nullable=True),
        sa.Column("owner_id", sa.Text(), nullable=True),
        sa.Column("owner_name", sa.Text(), nullable=True),
        sa.Column("relationship", sa.Text(), nullable=True),
        sa.Column("control", sa.Text(), nullable=True),
        sa.Column("found_by", sa.Text(), nullable=True),
        sa.Column("abroad", sa.Boolean(), nullable=True),
        sa.Column("country", sa.Text(), nullable=True),
        sa.Column("natures", JSON, nullable=True),
        sa.Column("notified", sa.Date(), nullable=True),
    )
    op.create_table(
        "party_match",
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("party", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("postcode", sa.Text(), nullable=True),
        sa.Column("ids", JSON, nullable=True),
        sa.Column("records", sa.BigInteger(), nullable=True),
        sa.Column("value", sa.Numeric(precision=38, scale=2), nullable=True),
        sa.Column("first_date", sa.Date(), nullable=True),
        sa.Column("last_date", sa.Date(), nullable=True),
        sa.Column("match_id", sa.Text(), nullable=True),
        sa.Column("match_name", sa.Text(), nullable=True),
        sa.Column("match_score", sa.Double(), nullable=True),
        sa.Column("match_status", sa.Text(), nullable=True),
        sa.Column("match_reason", sa.Text(), nullable=True),
        sa.Column("match_type", sa.Text(), nullable=True),
        sa.Column("match_method", sa.Text(), nullable=True),
        sa.Column("cluster", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("role", "party", name=op.f("ftc_pk_party_match")),
    )
    op.create_index("ftc_ix_party_match_match_id", "party_match", ["match_id"], unique=False)
    op.create_index("ftc_ix_party_match_name", "party_match", ["name"], unique=False)
    op.create_table(
        "party_total",
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("org_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("records", sa.BigInteger(), nullable=True),
        sa.Column("value", sa.Numeric(precision=38, scale=2), nullable=True),
        sa.Column("first_date", sa.Date(), nullable=True),
        sa.Column("last_date", sa.Date(), nullable=True),
        sa.PrimaryKeyConstraint("role", "org_id", name=op.f("ftc_pk_party_total")),
    )
    op.create_index("ftc_ix_party_total_name", "party_total", ["name"], unique=False)
    op.create_table(
        "pay_gap",
        sa.Column("employer_id", sa.Text(), nullable=False),
        sa.Column("year", sa.BigInteger(), nullable=False),
        sa.Column("org_id", sa.Text(), nullable=True),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("postcode", sa.Text(), nullable=True),
        sa.Column("sic_codes", JSON, nullable=True),
        sa.Column("staff", sa.Text(), nullable=True),
        sa.Column("mean_gap", sa.Double(), nullable=True),
        sa.Column("median_gap", sa.Double(), nullable=True),
        sa.Column("mean_bonus_gap", sa.Double(), nullable=True),
        sa.Column("median_bonus_gap", sa.Double(), nullable=True),
        sa.Column("men_with_bonus", sa.Double(), nullable=True),
        sa.Column("women_with_bonus", sa.Double(), nullable=True),
        sa.Column("women_in_lowest_quarter", sa.Double(), nullable=True),
        sa.Column("women_in_second_quarter", sa.Double(), nullable=True),
        sa.Column("women_in_third_quarter", sa.Double(), nullable=True),
        sa.Column("women_in_top_quarter", sa.Double(), nullable=True),
        sa.Column("report_url", sa.Text(), nullable=True),
        sa.Column("late", sa.Boolean(), nullable=True),
        sa.Column("submitted", sa.DateTime(), nullable=True),
        sa.Column("valid_from", sa.DateTime(), nullable=True),
        sa.Column("valid_to", sa.DateTime(), nullable=True),
        sa.Column("last_seen", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("employer_id", "year", name=op.f("ftc_pk_pay_gap")),
    )
    op.create_index("ftc_ix_pay_gap_name", "pay_gap", ["name"], unique=False)
    op.create_table(
        "pay_gap_history",
        sa.Column("employer_id", sa.Text(), nullable=False),
        sa.Column("year", sa.BigInteger(), nullable=False),
        sa.Column("org_id", sa.Text(), nullable=True),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("postcode", sa.Text(), nullable=True),
        sa.Column("sic_codes", JSON, nullable=True),
        sa.Column("staff", sa.Text(), nullable=True),
        sa.Column("mean_gap", sa.Double(), nullable=True),
        sa.Column("median_gap", sa.Double(), nullable=True),
        sa.Column("mean_bonus_gap", sa.Double(), nullable=True),
        sa.Column("median_bonus_gap", sa.Double(), nullable=True),
        sa.Column("men_with_bonus", sa.Double(), nullable=True),
        sa.Column("women_with_bonus", sa.Double(), nullable=True),
        sa.Column("women_in_lowest_quarter", sa.Double(), nullable=True),
        sa.Column("women_in_second_quarter", sa.Double(), nullable=True),
        sa.Column("women_in_third_quarter", sa.Double(), nullable=True),
        sa.Column("women_in_top_quarter", sa.Double(), nullable=True),
        sa.Column("report_url", sa.Text(), nullable=True),
        sa.Column("late", sa.Boolean(), nullable=True),
        sa.Column("submitted", sa.DateTime(), nullable=True),
        sa.Column("valid_from", sa.DateTime(), nullable=False),
        sa.Column("valid_to", sa.DateTime(), nullable=True),
        sa.Column("last_seen", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("employer_id", "year", "valid_from", name=op.f("ftc_pk_pay_gap_history")),
    )
    op.create_index("ftc_ix_pay_gap_history_name", "pay_gap_history", ["name"], unique=False)
    op.add_column("company", sa.Column("previous_names_until", JSON, nullable=True))
    op.add_column("company", sa.Column("accounts_category", sa.Text(), nullable=True))
    op.add_column("company", sa.Column("size_proxy", sa.Text(), nullable=True))
    op.add_column("company", sa.Column("accounts_made_up_to", sa.Date(), nullable=True))
    op.add_column("company", sa.Column("accounts_due", sa.Date(), nullable=True))
    op.add_column("company", sa.Column("confirmation_due", sa.Date(), nullable=True))
    op.add_column("company", sa.Column("charges", sa.BigInteger(), nullable=True))
    op.add_column("company", sa.Column("charges_outstanding", sa.BigInteger(), nullable=True))
    op.add_column("payment", sa.Column("stray_date", sa.Boolean(), nullable=True))
    op.add_column("spending_file", sa.Column("named_first_month", sa.Date(), nullable=True))
    op.add_column("spending_file", sa.Column("named_last_month", sa.Date(), nullable=True))
    op.add_column("spending_file", sa.Column("stated_total", sa.Numeric(precision=18, scale=2), nullable=True))
    op.add_column("spending_file", sa.Column("total_agrees", sa.Boolean(), nullable=True))
    op.add_column("spending_publisher", sa.Column("state", sa.Text(), nullable=True))
    op.add_column("spending_publisher", sa.Column("moved_to", sa.Text(), nullable=True))
    op.add_column("spending_publisher", sa.Column("latest_month", sa.Date(), nullable=True))
    op.add_column("superseded_payment", sa.Column("stray_date", sa.Boolean(), nullable=True))
    op.add_column("supplier_match", sa.Column("payee_class", sa.Text(), nullable=True))


def downgrade() -> None:
    op.drop_column("supplier_match", "payee_class")
    op.drop_column("superseded_payment", "stray_date")
    op.drop_column("spending_publisher", "latest_month")
    op.drop_column("spending_publisher", "moved_to")
    op.drop_column("spending_publisher", "state")
    op.drop_column("spending_file", "total_agrees")
    op.drop_column("spending_file", "stated_total")
    op.drop_column("spending_file", "named_last_month")
    op.drop_column("spending_file", "named_first_month")
    op.drop_column("payment", "stray_date")
    op.drop_column("company", "charges_outstanding")
    op.drop_column("company", "charges")
    op.drop_column("company", "confirmation_due")
    op.drop_column("company", "accounts_due")
    op.drop_column("company", "accounts_made_up_to")
    op.drop_column("company", "size_proxy")
    op.drop_column("company", "accounts_category")
    op.drop_column("company", "previous_names_until")
    op.drop_index("ftc_ix_pay_gap_history_name", table_name="pay_gap_history")
    op.drop_table("pay_gap_history")
    op.drop_index("ftc_ix_pay_gap_name", table_name="pay_gap")
    op.drop_table("pay_gap")
    op.drop_index("ftc_ix_party_total_name", table_name="party_total")
    op.drop_table("party_total")
    op.drop_index("ftc_ix_party_match_name", table_name="party_match")
    op.drop_index("ftc_ix_party_match_match_id", table_name="party_match")
    op.drop_table("party_match")
    op.drop_table("ownership")
    op.drop_index("ftc_ix_left_out_row_file_id", table_name="left_out_row")
    op.drop_table("left_out_row")
    op.drop_index("ftc_ix_group_member_name", table_name="group_member")
    op.drop_table("group_member")
    op.drop_index("ftc_ix_grant_file_file_id", table_name="grant_file")
    op.drop_table("grant_file")
    op.drop_table("grant_award")
    op.drop_table("finance_year")
    op.drop_table("filed_holding")
    op.drop_index("ftc_ix_dissolved_company_name", table_name="dissolved_company")
    op.drop_table("dissolved_company")
    op.drop_table("contract_supplier")
    op.drop_table("contract_award")
    op.drop_table("classification_code")
    op.drop_table("classification")
    op.drop_table("charity_policy")
    op.drop_table("charity_event")
    op.drop_table("body_warning")
    op.drop_index("ftc_ix_body_name", table_name="body")
    op.drop_table("body")
    op.drop_table("area_of_operation")
