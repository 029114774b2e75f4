"""Create the tables."""

import sqlalchemy as sa
from alembic import op

from ftc_assets.servers.sql.tables import JSON

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "company",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("number", sa.Text(), nullable=True),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("previous_names", JSON, nullable=True),
        sa.Column("category", sa.Text(), nullable=True),
        sa.Column("status", sa.Text(), nullable=True),
        sa.Column("incorporated", sa.Date(), nullable=True),
        sa.Column("dissolved", sa.Date(), nullable=True),
        sa.Column("street_address", sa.Text(), nullable=True),
        sa.Column("town", sa.Text(), nullable=True),
        sa.Column("postcode", sa.Text(), nullable=True),
        sa.Column("sic_codes", JSON, nullable=True),
        sa.Column("last_seen", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("ftc_pk_company")),
    )
    op.create_index("ftc_ix_company_name", "company", ["name"], unique=False)
    op.create_table(
        "company_controller",
        sa.Column("company_id", sa.Text(), nullable=True),
        sa.Column("person_id", sa.Text(), nullable=True),
        sa.Column("is_person", sa.Boolean(), nullable=True),
        sa.Column("role", sa.Text(), nullable=True),
        sa.Column("started", sa.Date(), nullable=True),
        sa.Column("ended", sa.Date(), nullable=True),
        sa.Column("birth_year", sa.BigInteger(), nullable=True),
        sa.Column("nationality", sa.Text(), nullable=True),
        sa.Column("country_of_residence", sa.Text(), nullable=True),
    )
    op.create_index("ftc_ix_company_controller_company_id", "company_controller", ["company_id"], unique=False)
    op.create_table(
        "company_officer",
        sa.Column("company_id", sa.Text(), nullable=True),
        sa.Column("person_id", sa.Text(), nullable=True),
        sa.Column("is_person", sa.Boolean(), nullable=True),
        sa.Column("role", sa.Text(), nullable=True),
        sa.Column("started", sa.Date(), nullable=True),
        sa.Column("ended", sa.Date(), nullable=True),
        sa.Column("birth_year", sa.BigInteger(), nullable=True),
        sa.Column("nationality", sa.Text(), nullable=True),
        sa.Column("country_of_residence", sa.Text(), nullable=True),
        sa.Column("occupation", sa.Text(), nullable=True),
    )
    op.create_index("ftc_ix_company_officer_company_id", "company_officer", ["company_id"], unique=False)
    op.create_table(
        "doubtful_link",
        sa.Column("organisation_id_a", sa.Text(), nullable=True),
        sa.Column("organisation_id_b", sa.Text(), nullable=True),
        sa.Column("joined", sa.Boolean(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("source", sa.Text(), nullable=True),
    )
    op.create_index("ftc_ix_doubtful_link_organisation_id_a", "doubtful_link", ["organisation_id_a"], unique=False)
    op.create_index("ftc_ix_doubtful_link_organisation_id_b", "doubtful_link", ["organisation_id_b"], unique=False)
    op.create_table(
        "ftc_publication",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=True),
        sa.Column("version", sa.Text(), nullable=True),
        sa.Column("published_at", sa.DateTime(), nullable=True),
        sa.Column("digests", sa.LargeBinary(), nullable=True),
        sa.PrimaryKeyConstraint("name", name=op.f("ftc_pk_ftc_publication")),
    )
    op.create_table(
        "funding_programme",
        sa.Column("id_hash", sa.Text(), nullable=False),
        sa.Column("id_url", sa.Text(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("title", sa.Text(), nullable=True),
        sa.Column("description", sa.Text(), nullable=True),
        sa.Column("more_info", sa.Text(), nullable=True),
        sa.Column("legal_basis", sa.Text(), nullable=True),
        sa.Column("contact_info_institution", sa.Text(), nullable=True),
        sa.Column("contact_info_street", sa.Text(), nullable=True),
        sa.Column("contact_info_city", sa.Text(), nullable=True),
        sa.Column("contact_info_fax", sa.Text(), nullable=True),
        sa.Column("contact_info_phone", sa.Text(), nullable=True),
        sa.Column("contact_info_email", sa.Text(), nullable=True),
        sa.Column("contact_info_website", sa.Text(), nullable=True),
        sa.Column("funding_type", JSON, nullable=True),
        sa.Column("funding_area", JSON, nullable=True),
        sa.Column("funding_location", JSON, nullable=True),
        sa.Column("eligible_applicants", JSON, nullable=True),
        sa.Column("funding_body", sa.Text(), nullable=True),
        sa.Column("further_links", JSON, nullable=True),
        sa.Column("checksum", sa.Text(), nullable=True),
        sa.Column("license_info", sa.Text(), nullable=True),
        sa.Column("previous_update_dates", JSON, nullable=True),
        sa.Column("last_updated", sa.DateTime(), nullable=True),
        sa.Column("on_website_from", sa.DateTime(), nullable=True),
        sa.Column("deleted", sa.Boolean(), nullable=True),
        sa.Column("offline", sa.DateTime(), nullable=True),
        sa.Column("status_note", sa.Text(), nullable=True),
        sa.Column("date_of_issue", sa.DateTime(), nullable=True),
        sa.Column("funding_level", JSON, nullable=True),
        sa.Column("company_size", JSON, nullable=True),
        sa.Column("keywords", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id_hash", name=op.f("ftc_pk_funding_programme")),
    )
    op.create_table(
        "funding_programme_history",
        sa.Column("id_hash", sa.Text(), nullable=False),
        sa.Column("id_url", sa.Text(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("title", sa.Text(), nullable=True),
        sa.Column("description", sa.Text(), nullable=True),
        sa.Column("more_info", sa.Text(), nullable=True),
        sa.Column("legal_basis", sa.Text(), nullable=True),
        sa.Column("contact_info_institution", sa.Text(), nullable=True),
        sa.Column("contact_info_street", sa.Text(), nullable=True),
        sa.Column("contact_info_city", sa.Text(), nullable=True),
        sa.Column("contact_info_fax", sa.Text(), nullable=True),
        sa.Column("contact_info_phone", sa.Text(), nullable=True),
        sa.Column("contact_info_email", sa.Text(), nullable=True),
        sa.Column("contact_info_website", sa.Text(), nullable=True),
        sa.Column("funding_type", JSON, nullable=True),
        sa.Column("funding_area", JSON, nullable=True),
        sa.Column("funding_location", JSON, nullable=True),
        sa.Column("eligible_applicants", JSON, nullable=True),
        sa.Column("funding_body", sa.Text(), nullable=True),
        sa.Column("further_links", JSON, nullable=True),
        sa.Column("checksum", sa.Text(), nullable=True),
        sa.Column("license_info", sa.Text(), nullable=True),
        sa.Column("status_note", sa.Text(), nullable=True),
        sa.Column("date_of_issue", sa.DateTime(), nullable=True),
        sa.Column("funding_level", JSON, nullable=True),
        sa.Column("company_size", JSON, nullable=True),
        sa.Column("keywords", sa.Text(), nullable=True),
        sa.Column("valid_from", sa.DateTime(), nullable=False),
        sa.Column("valid_to", sa.DateTime(), nullable=True),
        sa.Column("last_seen", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id_hash", "valid_from", name=op.f("ftc_pk_funding_programme_history")),
    )
    op.create_table(
        "identifier",
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("name_en", sa.Text(), nullable=True),
        sa.Column("name_local", sa.Text(), nullable=True),
        sa.Column("description_en", sa.Text(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("coverage", sa.Text(), nullable=True),
        sa.Column("subnationalCoverage", sa.Text(), nullable=True),
        sa.Column("structure", sa.Text(), nullable=True),
        sa.Column("sector", sa.Text(), nullable=True),
        sa.Column("listType", sa.Text(), nullable=True),
        sa.Column("registerType", sa.Text(), nullable=True),
        sa.Column("confirmed", sa.Boolean(), nullable=True),
        sa.Column("deprecated", sa.Boolean(), nullable=True),
        sa.Column("formerPrefixes", sa.Text(), nullable=True),
        sa.Column("access_availableOnline", sa.Boolean(), nullable=True),
        sa.Column("access_onlineAccessDetails", sa.Text(), nullable=True),
        sa.Column("access_publicDatabase", sa.Text(), nullable=True),
        sa.Column("access_guidanceOnLocatingIds", sa.Text(), nullable=True),
        sa.Column("access_exampleIdentifiers", sa.Text(), nullable=True),
        sa.Column("access_languages", sa.Text(), nullable=True),
        sa.Column("data_availability", sa.Text(), nullable=True),
        sa.Column("data_dataAccessDetails", sa.Text(), nullable=True),
        sa.Column("data_features", sa.Text(), nullable=True),
        sa.Column("data_licenseStatus", sa.Text(), nullable=True),
        sa.Column("data_licenseDetails", sa.Text(), nullable=True),
        sa.Column("License", sa.Text(), nullable=True),
        sa.Column("meta_source", sa.Text(), nullable=True),
        sa.Column("meta_lastUpdated", sa.Text(), nullable=True),
        sa.Column("links_opencorporates", sa.Text(), nullable=True),
        sa.Column("links_wikipedia", sa.Text(), nullable=True),
        sa.Column("quality", sa.BigInteger(), nullable=True),
        sa.Column("quality_explained_Availability_API", sa.BigInteger(), nullable=True),
        sa.Column("quality_explained_Availability_BulkDownload", sa.BigInteger(), nullable=True),
        sa.Column("quality_explained_Availability_CSVFormat", sa.BigInteger(), nullable=True),
        sa.Column("quality_explained_Availability_ExcelFormat", sa.BigInteger(), nullable=True),
        sa.Column("quality_explained_Availability_JSONFormat", sa.BigInteger(), nullable=True),
        sa.Column("quality_explained_Availability_PDFFormat", sa.BigInteger(), nullable=True),
        sa.Column("quality_explained_Availability_RDFFormat", sa.BigInteger(), nullable=True),
        sa.Column("quality_explained_Availability_XMLFormat", sa.BigInteger(), nullable=True),
        sa.Column("quality_explained_License_ClosedLicense", sa.BigInteger(), nullable=True),
        sa.Column("quality_explained_License_NoLicense", sa.BigInteger(), nullable=True),
        sa.Column("quality_explained_License_OpenLicense", sa.BigInteger(), nullable=True),
        sa.Column("quality_explained_ListType_Local", sa.BigInteger(), nullable=True),
        sa.Column("quality_explained_ListType_Primary", sa.BigInteger(), nullable=True),
        sa.Column("quality_explained_ListType_Secondary", sa.BigInteger(), nullable=True),
        sa.Column("quality_explained_ListType_ThirdParty", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("code", name=op.f("ftc_pk_identifier")),
    )
    op.create_table(
        "linked_organisation",
        sa.Column("org_id", sa.Text(), nullable=False),
        sa.Column("preferred_id", sa.Text(), nullable=True),
        sa.Column("linked_ids", JSON, nullable=True),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("active", sa.Boolean(), nullable=True),
        sa.PrimaryKeyConstraint("org_id", name=op.f("ftc_pk_linked_organisation")),
    )
    op.create_index("ftc_ix_linked_organisation_name", "linked_organisation", ["name"], unique=False)
    op.create_index("ftc_ix_linked_organisation_preferred_id", "linked_organisation", ["preferred_id"], unique=False)
    op.create_table(
        "match_decision",
        sa.Column("supplier", sa.Text(), nullable=True),
        sa.Column("verdict", sa.Text(), nullable=True),
        sa.Column("org_id", sa.Text(), nullable=True),
        sa.Column("decided_by", sa.Text(), nullable=True),
        sa.Column("decided_at", sa.DateTime(), nullable=True),
    )
    op.create_index("ftc_ix_match_decision_supplier", "match_decision", ["supplier"], unique=False)
    op.create_table(
        "match_evaluation",
        sa.Column("scope", sa.Text(), nullable=True),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("payments", sa.BigInteger(), nullable=True),
        sa.Column("payments_matched", sa.BigInteger(), nullable=True),
        sa.Column("payments_share", sa.Double(), nullable=True),
        sa.Column("value", sa.Numeric(precision=38, scale=2), nullable=True),
        sa.Column("value_matched", sa.Numeric(precision=38, scale=2), nullable=True),
        sa.Column("value_share", sa.Double(), nullable=True),
        sa.Column("suppliers", sa.BigInteger(), nullable=True),
        sa.Column("suppliers_matched", sa.BigInteger(), nullable=True),
        sa.Column("suppliers_share", sa.Double(), nullable=True),
    )
    op.create_index("ftc_ix_match_evaluation_name", "match_evaluation", ["name"], unique=False)
    op.create_table(
        "organisation",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("charityNumber", sa.Text(), nullable=True),
        sa.Column("companyNumber", sa.Text(), nullable=True),
        sa.Column("streetAddress", sa.Text(), nullable=True),
        sa.Column("addressLocality", sa.Text(), nullable=True),
        sa.Column("addressRegion", sa.Text(), nullable=True),
        sa.Column("addressCountry", sa.Text(), nullable=True),
        sa.Column("postalCode", sa.Text(), nullable=True),
        sa.Column("telephone", sa.Text(), nullable=True),
        sa.Column("email", sa.Text(), nullable=True),
        sa.Column("description", sa.Text(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("latestIncome", sa.BigInteger(), nullable=True),
        sa.Column("latestIncomeDate", sa.Date(), nullable=True),
        sa.Column("dateRegistered", sa.Date(), nullable=True),
        sa.Column("dateRemoved", sa.Date(), nullable=True),
        sa.Column("active", sa.Boolean(), nullable=True),
        sa.Column("status", sa.Text(), nullable=True),
        sa.Column("parent", sa.Text(), nullable=True),
        sa.Column("location", JSON, nullable=True),
        sa.Column("orgIDs", JSON, nullable=True),
        sa.Column("alternateName", JSON, nullable=True),
        sa.Column("organisationType", JSON, nullable=True),
        sa.Column("organisationTypePrimary", sa.Text(), nullable=True),
        sa.Column("source", sa.Text(), nullable=True),
        sa.Column("spider", sa.Text(), nullable=True),
        sa.Column("scrape_id", sa.Text(), nullable=True),
        sa.Column("dateModified", sa.DateTime(), nullable=True),
        sa.Column("lastSeen", sa.Date(), nullable=True),
        sa.Column("postcodeTerminated", sa.Boolean(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("ftc_pk_organisation")),
    )
    op.create_index("ftc_ix_organisation_charitynumber", "organisation", ["charityNumber"], unique=False)
    op.create_index("ftc_ix_organisation_companynumber", "organisation", ["companyNumber"], unique=False)
    op.create_index("ftc_ix_organisation_name", "organisation", ["name"], unique=False)
    op.create_index("ftc_ix_organisation_orgids", "organisation", ["orgIDs"], unique=False, postgresql_using="gin")
    op.create_index("ftc_ix_organisation_postalcode", "organisation", ["postalCode"], unique=False)
    op.create_table(
        "organisation_history",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("charityNumber", sa.Text(), nullable=True),
        sa.Column("companyNumber", sa.Text(), nullable=True),
        sa.Column("streetAddress", sa.Text(), nullable=True),
        sa.Column("addressLocality", sa.Text(), nullable=True),
        sa.Column("addressRegion", sa.Text(), nullable=True),
        sa.Column("addressCountry", sa.Text(), nullable=True),
        sa.Column("postalCode", sa.Text(), nullable=True),
        sa.Column("telephone", sa.Text(), nullable=True),
        sa.Column("email", sa.Text(), nullable=True),
        sa.Column("description", sa.Text(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("latestIncome", sa.BigInteger(), nullable=True),
        sa.Column("latestIncomeDate", sa.Date(), nullable=True),
        sa.Column("dateRegistered", sa.Date(), nullable=True),
        sa.Column("dateRemoved", sa.Date(), nullable=True),
        sa.Column("active", sa.Boolean(), nullable=True),
        sa.Column("status", sa.Text(), nullable=True),
        sa.Column("parent", sa.Text(), nullable=True),
        sa.Column("location", JSON, nullable=True),
        sa.Column("orgIDs", JSON, nullable=True),
        sa.Column("alternateName", JSON, nullable=True),
        sa.Column("organisationType", JSON, nullable=True),
        sa.Column("organisationTypePrimary", sa.Text(), nullable=True),
        sa.Column("source", sa.Text(), nullable=True),
        sa.Column("spider", sa.Text(), nullable=True),
        sa.Column("scrape_id", sa.Text(), nullable=True),
        sa.Column("valid_from", sa.DateTime(), nullable=False),
        sa.Column("valid_to", sa.DateTime(), nullable=True),
        sa.Column("last_seen", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id", "valid_from", name=op.f("ftc_pk_organisation_history")),
    )
    op.create_index(
        "ftc_ix_organisation_history_charitynumber", "organisation_history", ["charityNumber"], unique=False
    )
    op.create_index(
        "ftc_ix_organisation_history_companynumber", "organisation_history", ["companyNumber"], unique=False
    )
    op.create_index("ftc_ix_organisation_history_name", "organisation_history", ["name"], unique=False)
    op.create_index(
        "ftc_ix_organisation_history_orgids", "organisation_history", ["orgIDs"], unique=False, postgresql_using="gin"
    )
    op.create_index("ftc_ix_organisation_history_postalcode", "organisation_history", ["postalCode"], unique=False)
    op.create_table(
        "organisation_links",
        sa.Column("organisation_id_a", sa.Text(), nullable=False),
        sa.Column("organisation_id_b", sa.Text(), nullable=False),
        sa.Column("relationship", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=True),
        sa.Column("date", sa.Date(), nullable=True),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("spider", sa.Text(), nullable=True),
        sa.Column("scrape_id", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint(
            "organisation_id_a", "organisation_id_b", "relationship", "source", name=op.f("ftc_pk_organisation_links")
        ),
    )
    op.create_index(
        "ftc_ix_organisation_links_organisation_id_b", "organisation_links", ["organisation_id_b"], unique=False
    )
    op.create_table(
        "payment",
        sa.Column("publisher", sa.Text(), nullable=True),
        sa.Column("file", sa.Text(), nullable=True),
        sa.Column("sheet", sa.Text(), nullable=True),
        sa.Column("row", sa.BigInteger(), nullable=True),
        sa.Column("date", sa.Date(), nullable=True),
        sa.Column("month", sa.Date(), nullable=True),
        sa.Column("supplier", sa.Text(), nullable=True),
        sa.Column("amount", sa.Numeric(precision=18, scale=2), nullable=True),
        sa.Column("currency", sa.Text(), nullable=True),
        sa.Column("redacted", sa.Boolean(), nullable=True),
        sa.Column("entity", sa.Text(), nullable=True),
        sa.Column("expense_type", sa.Text(), nullable=True),
        sa.Column("expense_area", sa.Text(), nullable=True),
        sa.Column("description", sa.Text(), nullable=True),
        sa.Column("transaction_number", sa.Text(), nullable=True),
        sa.Column("supplier_postcode", sa.Text(), nullable=True),
        sa.Column("supplier_type", sa.Text(), nullable=True),
        sa.Column("file_id", sa.Text(), nullable=True),
    )
    op.create_index("ftc_ix_payment_file_id", "payment", ["file_id"], unique=False)
    op.create_index("ftc_ix_payment_month", "payment", ["month"], unique=False)
    op.create_index("ftc_ix_payment_supplier", "payment", ["supplier"], unique=False)
    op.create_table(
        "postcode",
        sa.Column("postcode", sa.Text(), nullable=False),
        sa.Column("dointr", sa.Date(), nullable=True),
        sa.Column("doterm", sa.Date(), nullable=True),
        sa.Column("lat", sa.Double(), nullable=True),
        sa.Column("long", sa.Double(), nullable=True),
        sa.Column("region", sa.Text(), nullable=True),
        sa.Column("ctry", sa.Text(), nullable=True),
        sa.Column("ctry_name", sa.Text(), nullable=True),
        sa.Column("rgn", sa.Text(), nullable=True),
        sa.Column("rgn_name", sa.Text(), nullable=True),
        sa.Column("cty", sa.Text(), nullable=True),
        sa.Column("cty_name", sa.Text(), nullable=True),
        sa.Column("ced", sa.Text(), nullable=True),
        sa.Column("ced_name", sa.Text(), nullable=True),
        sa.Column("laua", sa.Text(), nullable=True),
        sa.Column("laua_name", sa.Text(), nullable=True),
        sa.Column("ward", sa.Text(), nullable=True),
        sa.Column("ward_name", sa.Text(), nullable=True),
        sa.Column("parish", sa.Text(), nullable=True),
        sa.Column("parish_name", sa.Text(), nullable=True),
        sa.Column("pcon", sa.Text(), nullable=True),
        sa.Column("pcon_name", sa.Text(), nullable=True),
        sa.Column("ttwa", sa.Text(), nullable=True),
        sa.Column("ttwa_name", sa.Text(), nullable=True),
        sa.Column("itl", sa.Text(), nullable=True),
        sa.Column("itl_name", sa.Text(), nullable=True),
        sa.Column("nhser", sa.Text(), nullable=True),
        sa.Column("nhser_name", sa.Text(), nullable=True),
        sa.Column("icb", sa.Text(), nullable=True),
        sa.Column("icb_name", sa.Text(), nullable=True),
        sa.Column("sicbl", sa.Text(), nullable=True),
        sa.Column("sicbl_name", sa.Text(), nullable=True),
        sa.Column("pfa", sa.Text(), nullable=True),
        sa.Column("pfa_name", sa.Text(), nullable=True),
        sa.Column("npark", sa.Text(), nullable=True),
        sa.Column("npark_name", sa.Text(), nullable=True),
        sa.Column("lep1", sa.Text(), nullable=True),
        sa.Column("lep1_name", sa.Text(), nullable=True),
        sa.Column("lep2", sa.Text(), nullable=True),
        sa.Column("lep2_name", sa.Text(), nullable=True),
        sa.Column("bua", sa.Text(), nullable=True),
        sa.Column("bua_name", sa.Text(), nullable=True),
        sa.Column("msoa21", sa.Text(), nullable=True),
        sa.Column("msoa21_name", sa.Text(), nullable=True),
        sa.Column("lsoa21", sa.Text(), nullable=True),
        sa.Column("lsoa21_name", sa.Text(), nullable=True),
        sa.Column("oa21", sa.Text(), nullable=True),
        sa.Column("oa21_name", sa.Text(), nullable=True),
        sa.Column("msoa11", sa.Text(), nullable=True),
        sa.Column("msoa11_name", sa.Text(), nullable=True),
        sa.Column("lsoa11", sa.Text(), nullable=True),
        sa.Column("lsoa11_name", sa.Text(), nullable=True),
        sa.Column("oa11", sa.Text(), nullable=True),
        sa.Column("oa11_name", sa.Text(), nullable=True),
        sa.Column("last_seen", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("postcode", name=op.f("ftc_pk_postcode")),
    )
    op.create_table(
        "register_controller_count",
        sa.Column("birth_year", sa.BigInteger(), nullable=True),
        sa.Column("nationality", sa.Text(), nullable=True),
        sa.Column("country_of_residence", sa.Text(), nullable=True),
        sa.Column("people", sa.BigInteger(), nullable=True),
    )
    op.create_table(
        "rejected_row",
        sa.Column("source", sa.Text(), nullable=True),
        sa.Column("file", sa.Text(), nullable=True),
        sa.Column("row", sa.BigInteger(), nullable=True),
        sa.Column("id", sa.Text(), nullable=True),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("scrape_id", sa.Text(), nullable=True),
    )
    op.create_index("ftc_ix_rejected_row_name", "rejected_row", ["name"], unique=False)
    op.create_table(
        "scrape",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("spider", sa.Text(), nullable=True),
        sa.Column("stats", sa.Text(), nullable=True),
        sa.Column("finish_reason", sa.Text(), nullable=True),
        sa.Column("items", sa.BigInteger(), nullable=True),
        sa.Column("errors", sa.BigInteger(), nullable=True),
        sa.Column("start_time", sa.DateTime(), nullable=True),
        sa.Column("finish_time", sa.DateTime(), nullable=True),
        sa.Column("log", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("ftc_pk_scrape")),
    )
    op.create_table(
        "source",
        sa.Column("identifier", sa.Text(), nullable=False),
        sa.Column("spider", sa.Text(), nullable=True),
        sa.Column("title", sa.Text(), nullable=True),
        sa.Column("description", sa.Text(), nullable=True),
        sa.Column("license", sa.Text(), nullable=True),
        sa.Column("license_name", sa.Text(), nullable=True),
        sa.Column("issued", sa.DateTime(), nullable=True),
        sa.Column("modified", sa.DateTime(), nullable=True),
        sa.Column("publisher_name", sa.Text(), nullable=True),
        sa.Column("publisher_website", sa.Text(), nullable=True),
        sa.Column("distribution", JSON, nullable=True),
        sa.PrimaryKeyConstraint("identifier", name=op.f("ftc_pk_source")),
    )
    op.create_table(
        "spending_coverage",
        sa.Column("publisher", sa.Text(), nullable=False),
        sa.Column("month", sa.Date(), nullable=False),
        sa.Column("status", sa.Text(), nullable=True),
        sa.Column("files", sa.BigInteger(), nullable=True),
        sa.Column("payments", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("publisher", "month", name=op.f("ftc_pk_spending_coverage")),
    )
    op.create_index("ftc_ix_spending_coverage_month", "spending_coverage", ["month"], unique=False)
    op.create_table(
        "spending_file",
        sa.Column("publisher", sa.Text(), nullable=True),
        sa.Column("file", sa.Text(), nullable=True),
        sa.Column("outcome", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("payments", sa.BigInteger(), nullable=True),
        sa.Column("superseded", sa.BigInteger(), nullable=True),
        sa.Column("first_month", sa.Date(), nullable=True),
        sa.Column("last_month", sa.Date(), nullable=True),
        sa.Column("title", sa.Text(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("page_url", sa.Text(), nullable=True),
        sa.Column("published", sa.DateTime(), nullable=True),
        sa.Column("fetched", sa.DateTime(), nullable=True),
        sa.Column("sha256", sa.Text(), nullable=True),
        sa.Column("unread_columns", JSON, nullable=True),
        sa.Column("notes", JSON, nullable=True),
        sa.Column("file_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("file_id", name=op.f("ftc_pk_spending_file")),
    )
    op.create_table(
        "spending_publisher",
        sa.Column("publisher", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("org_id", sa.Text(), nullable=True),
        sa.Column("kind", sa.Text(), nullable=True),
        sa.Column("successors", JSON, nullable=True),
        sa.Column("problems", JSON, nullable=True),
        sa.PrimaryKeyConstraint("publisher", name=op.f("ftc_pk_spending_publisher")),
    )
    op.create_index("ftc_ix_spending_publisher_name", "spending_publisher", ["name"], unique=False)
    op.create_table(
        "superseded_payment",
        sa.Column("publisher", sa.Text(), nullable=True),
        sa.Column("file", sa.Text(), nullable=True),
        sa.Column("sheet", sa.Text(), nullable=True),
        sa.Column("row", sa.BigInteger(), nullable=True),
        sa.Column("date", sa.Date(), nullable=True),
        sa.Column("month", sa.Date(), nullable=True),
        sa.Column("supplier", sa.Text(), nullable=True),
        sa.Column("amount", sa.Numeric(precision=18, scale=2), nullable=True),
        sa.Column("currency", sa.Text(), nullable=True),
        sa.Column("redacted", sa.Boolean(), nullable=True),
        sa.Column("entity", sa.Text(), nullable=True),
        sa.Column("expense_type", sa.Text(), nullable=True),
        sa.Column("expense_area", sa.Text(), nullable=True),
        sa.Column("description", sa.Text(), nullable=True),
        sa.Column("transaction_number", sa.Text(), nullable=True),
        sa.Column("supplier_postcode", sa.Text(), nullable=True),
        sa.Column("supplier_type", sa.Text(), nullable=True),
        sa.Column("file_id", sa.Text(), nullable=True),
        sa.Column("superseded_by", sa.Text(), nullable=True),
    )
    op.create_index("ftc_ix_superseded_payment_file_id", "superseded_payment", ["file_id"], unique=False)
    op.create_index("ftc_ix_superseded_payment_month", "superseded_payment", ["month"], unique=False)
    op.create_index("ftc_ix_superseded_payment_supplier", "superseded_payment", ["supplier"], unique=False)
    op.create_table(
        "supplier",
        sa.Column("supplier", sa.Text(), nullable=False),
        sa.Column("postcode", sa.Text(), nullable=True),
        sa.Column("payments", sa.BigInteger(), nullable=True),
        sa.Column("value", sa.Numeric(precision=38, scale=2), nullable=True),
        sa.Column("first_paid", sa.Date(), nullable=True),
        sa.Column("last_paid", sa.Date(), nullable=True),
        sa.PrimaryKeyConstraint("supplier", name=op.f("ftc_pk_supplier")),
    )
    op.create_table(
        "supplier_company",
        sa.Column("match_id", sa.Text(), nullable=False),
        sa.Column("company_id", sa.Text(), nullable=True),
        sa.Column("number", sa.Text(), nullable=True),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("category", sa.Text(), nullable=True),
        sa.Column("status", sa.Text(), nullable=True),
        sa.Column("incorporated", sa.Date(), nullable=True),
        sa.Column("sic_codes", JSON, nullable=True),
        sa.Column("street_address", sa.Text(), nullable=True),
        sa.Column("town", sa.Text(), nullable=True),
        sa.Column("postcode", sa.Text(), nullable=True),
        sa.Column("officers_lookup", sa.Text(), nullable=True),
        sa.Column("controllers_lookup", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("match_id", name=op.f("ftc_pk_supplier_company")),
    )
    op.create_index("ftc_ix_supplier_company_company_id", "supplier_company", ["company_id"], unique=False)
    op.create_index("ftc_ix_supplier_company_name", "supplier_company", ["name"], unique=False)
    op.create_table(
        "supplier_match",
        sa.Column("supplier", sa.Text(), nullable=False),
        sa.Column("match_id", sa.Text(), nullable=True),
        sa.Column("match_name", sa.Text(), nullable=True),
        sa.Column("match_score", sa.Double(), nullable=True),
        sa.Column("match_status", sa.Text(), nullable=True),
        sa.Column("match_reason", sa.Text(), nullable=True),
        sa.Column("match_type", sa.Text(), nullable=True),
        sa.Column("match_method", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("supplier", name=op.f("ftc_pk_supplier_match")),
    )
    op.create_index("ftc_ix_supplier_match_match_id", "supplier_match", ["match_id"], unique=False)


def downgrade() -> None:
    op.drop_index("ftc_ix_supplier_match_match_id", table_name="supplier_match")
    op.drop_table("supplier_match")
    op.drop_index("ftc_ix_supplier_company_name", table_name="supplier_company")
    op.drop_index("ftc_ix_supplier_company_company_id", table_name="supplier_company")
    op.drop_table("supplier_company")
    op.drop_table("supplier")
    op.drop_index("ftc_ix_superseded_payment_supplier", table_name="superseded_payment")
    op.drop_index("ftc_ix_superseded_payment_month", table_name="superseded_payment")
    op.drop_index("ftc_ix_superseded_payment_file_id", table_name="superseded_payment")
    op.drop_table("superseded_payment")
    op.drop_index("ftc_ix_spending_publisher_name", table_name="spending_publisher")
    op.drop_table("spending_publisher")
    op.drop_table("spending_file")
    op.drop_index("ftc_ix_spending_coverage_month", table_name="spending_coverage")
    op.drop_table("spending_coverage")
    op.drop_table("source")
    op.drop_table("scrape")
    op.drop_index("ftc_ix_rejected_row_name", table_name="rejected_row")
    op.drop_table("rejected_row")
    op.drop_table("register_controller_count")
    op.drop_table("postcode")
    op.drop_index("ftc_ix_payment_supplier", table_name="payment")
    op.drop_index("ftc_ix_payment_month", table_name="payment")
    op.drop_index("ftc_ix_payment_file_id", table_name="payment")
    op.drop_table("payment")
    op.drop_index("ftc_ix_organisation_links_organisation_id_b", table_name="organisation_links")
    op.drop_table("organisation_links")
    op.drop_index("ftc_ix_organisation_history_postalcode", table_name="organisation_history")
    op.drop_index("ftc_ix_organisation_history_orgids", table_name="organisation_history", postgresql_using="gin")
    op.drop_index("ftc_ix_organisation_history_name", table_name="organisation_history")
    op.drop_index("ftc_ix_organisation_history_companynumber", table_name="organisation_history")
    op.drop_index("ftc_ix_organisation_history_charitynumber", table_name="organisation_history")
    op.drop_table("organisation_history")
    op.drop_index("ftc_ix_organisation_postalcode", table_name="organisation")
    op.drop_index("ftc_ix_organisation_orgids", table_name="organisation", postgresql_using="gin")
    op.drop_index("ftc_ix_organisation_name", table_name="organisation")
    op.drop_index("ftc_ix_organisation_companynumber", table_name="organisation")
    op.drop_index("ftc_ix_organisation_charitynumber", table_name="organisation")
    op.drop_table("organisation")
    op.drop_index("ftc_ix_match_evaluation_name", table_name="match_evaluation")
    op.drop_table("match_evaluation")
    op.drop_index("ftc_ix_match_decision_supplier", table_name="match_decision")
    op.drop_table("match_decision")
    op.drop_index("ftc_ix_linked_organisation_preferred_id", table_name="linked_organisation")
    op.drop_index("ftc_ix_linked_organisation_name", table_name="linked_organisation")
    op.drop_table("linked_organisation")
    op.drop_table("identifier")
    op.drop_table("funding_programme_history")
    op.drop_table("funding_programme")
    op.drop_table("ftc_publication")
    op.drop_index("ftc_ix_doubtful_link_organisation_id_b", table_name="doubtful_link")
    op.drop_index("ftc_ix_doubtful_link_organisation_id_a", table_name="doubtful_link")
    op.drop_table("doubtful_link")
    op.drop_index("ftc_ix_company_officer_company_id", table_name="company_officer")
    op.drop_table("company_officer")
    op.drop_index("ftc_ix_company_controller_company_id", table_name="company_controller")
    op.drop_table("company_controller")
    op.drop_index("ftc_ix_company_name", table_name="company")
    op.drop_table("company")
