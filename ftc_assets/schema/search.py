"""The index behind search by name. Companies have their own, which changes monthly and is far larger."""

import pyarrow as pa

from ftc_assets.schema.linkage import COMPANY_STANDING, LINKED_ORGANISATION, OTHER_NAME
from ftc_assets.schema.organisations import ORGANISATION
from ftc_assets.schema.table import BOOLEAN, INTEGER, TEXT, TEXTS, Column, Table

_NUMBER = pa.int32()
_TYPE = Column("type", TEXT, "The leading kind of body")
_TYPE_NUMBER = Column("type_number", _NUMBER, "That kind's place in `company_type`")
_STANDING = Column("standing", INTEGER, "Least for those that come first. A company's is its number, as one integer")
_TRAITS = (
    _STANDING,
    Column("active", BOOLEAN, "Whether it is live"),
    Column("regions", _NUMBER, "A bit for each country and English region that it lies in"),
    Column("large", BOOLEAN, "Whether it is a live public body or public company, or has a large income"),
)
_ENTRY = (
    Column("id", TEXT, "The preferred id"),
    Column("names", TEXTS, "The present name, then all others"),
    _TYPE,
    Column("town", TEXT, "Town"),
    Column("postcode", TEXT, "Postcode"),
    *_TRAITS,
)
WORD_IN_A_NAME = (
    Column("word", TEXT, "A word, without accents or capitals. The rows are in this order"),
    Column("name_number", _NUMBER, "Which of the entry's names has it, from 1"),
    Column("position", _NUMBER, "Where in that name, from 1"),
    Column("length", _NUMBER, "How many words that name has"),
)
"""A table of words has these columns, and repeats some of its entries', by which it is filtered and ranked."""

_ROW = Column("entry", _NUMBER, "Its place among the entries")
_COMPANY_TRAITS = (_TYPE_NUMBER, Column("postcode_number", INTEGER, "Its postcode's characters, as one number"))
_OF_COMPANIES = (COMPANY_STANDING,)
COMPANY_ENTRY = Table(
    "company_entry",
    "What search shows of each company, except the non-profit ones, which have records",
    (
        _ROW,
        *_ENTRY,
        *_COMPANY_TRAITS,
        Column("county", INTEGER, "Its county's GSS code, as a number"),
        Column("district", INTEGER, "Its district's"),
    ),
    internal=True,
    group_rows=4096,
    indexes=_OF_COMPANIES,
)
COMPANY_WORD = Table(
    "company_word",
    "The words of companies' names",
    (*WORD_IN_A_NAME, _ROW, *_TRAITS, *_COMPANY_TRAITS),
    internal=True,
    group_rows=65_536,
    indexes=_OF_COMPANIES,
)
COMPANY_TYPE = Table(
    "company_type", "The categories that companies have", (_TYPE, _TYPE_NUMBER), internal=True, indexes=_OF_COMPANIES
)

_KEY = Column("entry", INTEGER, "A number that follows from its id. The entries are in this order")
_OF_BODIES = (ORGANISATION, LINKED_ORGANISATION, OTHER_NAME, COMPANY_STANDING, COMPANY_ENTRY)
BODY_ENTRY = Table(
    "body_entry",
    "What search shows of each body that has a register record, and filters it by",
    (
        _KEY,
        *_ENTRY,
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
    (*WORD_IN_A_NAME, _KEY, *_TRAITS),
    internal=True,
    patched_by="entry",
    indexes=_OF_BODIES,
)
BODY_TYPE = Table("body_type", "The kinds of body that records have", (_TYPE,), internal=True, indexes=_OF_BODIES)
COVERED_COMPANY = Table(
    "covered_company",
    "The company entries that a body's entry stands for",
    (_STANDING,),
    internal=True,
    patched_by="standing",
    indexes=_OF_BODIES,
)

TABLES = (COMPANY_ENTRY, COMPANY_WORD, COMPANY_TYPE, BODY_ENTRY, BODY_WORD, BODY_TYPE, COVERED_COMPANY)
