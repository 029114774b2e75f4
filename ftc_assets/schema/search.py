"""The index behind search by name. Companies have their own, which changes monthly and is far larger."""

import pyarrow as pa

from ftc_assets.schema.linkage import COMPANY_STANDING, LINKED_ORGANISATION, OTHER_NAME
from ftc_assets.schema.organisations import ORGANISATION
from ftc_assets.schema.table import BOOLEAN, INTEGER, TEXT, TEXTS, Column, Table

_NUMBER = pa.int32()
_ENTRY = (
    Column("entry", INTEGER, "A number that follows from its id. The rows are in this order"),
    Column("id", TEXT, "The preferred id"),
    Column("names", TEXTS, "The present name, then all others"),
    Column("active", BOOLEAN, "Whether it is live"),
    Column("type", TEXT, "The leading kind of body"),
    Column("town", TEXT, "Town"),
    Column("postcode", TEXT, "Postcode"),
    Column("regions", _NUMBER, "A bit for each country and English region that it lies in"),
    Column("large", BOOLEAN, "Whether it is a live public body or public company, or has a large income"),
)
_WORD = (
    Column("word", TEXT, "A word, without accents or capitals. The rows are in this order"),
    _ENTRY[0],
    Column("name_number", _NUMBER, "Which of the entry's names has it, from 1"),
    Column("position", _NUMBER, "Where in that name, from 1"),
    Column("length", _NUMBER, "How many words that name has"),
    _ENTRY[3],
    *_ENTRY[-2:],
)
_STANDING = Column("standing", INTEGER, "Least for the bodies that come first: live, large, and with a short name")

COMPANY_ENTRY = Table(
    "company_entry",
    "What search shows of each company",
    (
        *_ENTRY,
        Column("areas", TEXT, "The GSS codes of its country, region, county and district, between bars"),
        Column("postcode_number", INTEGER, "Its postcode's characters, as one number"),
    ),
    internal=True,
    group_rows=4096,
    indexes=(COMPANY_STANDING,),
)
COMPANY_WORD = Table(
    "company_word",
    "The words of companies' names",
    _WORD,
    internal=True,
    group_rows=65_536,
    indexes=(COMPANY_STANDING,),
)

COMPANY_TYPE = Table(
    "company_type", "The categories that companies have", (_ENTRY[4],), internal=True, indexes=(COMPANY_STANDING,)
)

_OF_BODIES = (ORGANISATION, LINKED_ORGANISATION, OTHER_NAME, COMPANY_STANDING, COMPANY_ENTRY)
BODY_ENTRY = Table(
    "body_entry",
    "What search shows of each body that has a register record, and filters it by",
    (
        *_ENTRY,
        _STANDING,
        Column("register", TEXT, "The register of its leading record"),
        Column("income", INTEGER, "Its latest income, in pounds"),
        Column("types", TEXTS, "Every kind of body that any of its records gives"),
        # Each value has a bar on both sides: DuckDB looks through one text several times faster than through a list.
        Column("type_slugs", TEXT, "The same, as in |registered-charity|trust|"),
        Column("registers", TEXT, "Every register that has it, by `spider` and by `source`"),
        Column("postcodes", TEXT, "All its records' postcodes"),
        Column("areas", TEXT, "The GSS codes of all its records' areas"),
    ),
    internal=True,
    patched_by="entry",
    group_rows=4096,
    indexes=_OF_BODIES,
)
BODY_WORD = Table(
    "body_word",
    "The words of bodies' names",
    (*_WORD, _STANDING),
    internal=True,
    patched_by="entry",
    indexes=_OF_BODIES,
)
BODY_TYPE = Table("body_type", "The kinds of body that records have", (_ENTRY[4],), internal=True, indexes=_OF_BODIES)
COVERED_COMPANY = Table(
    "covered_company",
    "The company entries that a body's entry stands for",
    _ENTRY[:1],
    internal=True,
    patched_by="entry",
    indexes=_OF_BODIES,
)

TABLES = (COMPANY_ENTRY, COMPANY_WORD, COMPANY_TYPE, BODY_ENTRY, BODY_WORD, BODY_TYPE, COVERED_COMPANY)
