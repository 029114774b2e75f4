"""What class of payee each supplier is: by the body that it was matched to, or else by its name."""

from ftc_assets.linkage.schemes import CHARITIES, COMPANY
from ftc_assets.schema.bodies import PUBLIC_KINDS
from ftc_assets.schema.withholding import WITHHELD_NAME
from ftc_assets.storage.database import literal_list

_UNIVERSITY = "Higher Education"
"""Most are charities, and none is counted in the public sector."""
_PUBLIC_SCHEMES = ("GB-GOR", "GB-GOVUK", "GB-LAE", "GB-PLA", "GB-LAS", "GB-LANI", "GB-SCOTEDU")
_NHS_BODY = r"GB-NHS-\w{3,5}"
"""A longer code is a GP practice's, which is a private partnership, or a cost centre's."""
_COMPANY_SCHEMES = (COMPANY, "GB-MPR")
_STATE_SCHOOLS = ("Academies", "Academy Trust", "Free Schools", "Local authority maintained schools")

# Patterns of whole words, for a name in capitals and without punctuation.
_LEGAL_FORM = "LTD|LIMITED|LIMITE|PLC|LLP|CIC|CYF|INC|LLC|GMBH|SARL"
_EXCHEQUER = """
    (CONSOLIDATED|NATIONAL LOANS?|NATIONAL INSURANCE|CONTINGENC(Y|IES)) FUND|(HM|THE) EXCHEQUER
    |EXCHEQUER (ACCOUNT|FUNDS)|PAYMASTER GENERAL|^PGO|DEBT MANAGEMENT (OFFICE|ACCOUNT)
    |PUBLIC WORKS LOANS? BOARD|PWLB"""
_CHARITY = "CHARITY|CHARITIES|CHARITABLE|S?CIO|FRIENDS OF|BENEVOLENT|HOSPICE|PAROCHIAL|CHURCH COUNCIL|UNIVERSITY OF"
_NHS = r"""
    NHS\w*|PCT|CCG|ICB|SHA$|CARE TRUST|HEALTH (AUTHORITY|BOARD)|(CLINICAL COMMISSIONING|INTEGRATED CARE) (GROUP|BOARD)
    |(PUBLIC HEALTH|HEALTH EDUCATION) ENGLAND|HOSPITALS? (FOUNDATION TRUST|TRUST|FT)"""
_GOVERNMENT = """
    (COUNTY|CITY|BOROUGH|DISTRICT|PARISH|TOWN|COMMUNITY|RESEARCH|FUNDING) COUNCIL|COUNCIL$|(LONDON|ROYAL) BOROUGH|^LB
    |(MBC|MDC|CC|BC|DC)$|AUTHORITY|POLICE$|CONSTABULARY|CRIME COMMISSIONER|^O?PCC FOR|OFFICE FOR POLICING
    |FIRE (AND )?RESCUE|METROPOLITAN BOROUGH|^OFFICE (OF|FOR)|NATIONAL ASSEMBLY|ASSEMBLY GOVERNMENT|SCOTTISH EXECUTIVE
    |^(THE )?(DEPARTMENT|DEPT|MINISTRY) (FOR|OF)|^H ?M (REVENUE|CUSTOMS|TREASURY|COURTS|LAND|PRISONS?)|HMRC|HMCTS
    |INLAND REVENUE|(CABINET|HOME) OFFICE$|(SCOTTISH|WELSH) GOVERNMENT|TREASURY SOLICITORS?|TRANSPORT FOR
    |^(GBS|OPG)|(ENVIRONMENT|FUNDING|LEARNING|DEVELOPMENT|HIGHWAYS|CRIME|SPACE|COMMUNITIES|PROTECTION) AGENCY
    |(PRIMARY|INFANTS?) SCHOOL"""
_NAMED_AFTER_ONE = """
    ASSOCIATION|FEDERATION|SOCIETY|CLUB|UNION|VOLUNTARY|YOUTH|REFUGEE|CRICKET|SCOUTS?|PRACTICE|SURGERY|CONSULTAN(CY|TS)
    |PT?FA|PTA|PARENTS?"""


def _has(*patterns: str) -> str:
    either = "|".join("".join(line.strip() for line in pattern.splitlines()) for pattern in patterns)
    return rf"regexp_matches(words, '\b({either})\b')"


def with_classes(matches: str, verdicts: str) -> str:
    """SQL that adds `payee_class` to rows of `supplier_match`, given the verdicts of `storage.screening`."""
    return rf"""
        SELECT * EXCLUDE (words, scheme, kind, _party, _shown_as), CASE
            WHEN scheme IS NULL AND _shown_as = '{WITHHELD_NAME}' THEN 'person'
            WHEN scheme IS NULL AND _shown_as IS NOT NULL THEN 'withheld'
            WHEN {_has(_EXCHEQUER)} AND NOT {_has(_LEGAL_FORM)} THEN 'exchequer'
            WHEN kind = '{_UNIVERSITY}' THEN 'charity'
            WHEN kind IN ({literal_list([*PUBLIC_KINDS, *_STATE_SCHOOLS])}) THEN 'public_body'
            WHEN scheme IN ({literal_list(_PUBLIC_SCHEMES)}) THEN 'public_body'
            WHEN scheme IS NOT NULL AND regexp_full_match(match_id, '{_NHS_BODY}') THEN 'public_body'
            WHEN scheme IN ({literal_list(sorted(CHARITIES))}) THEN 'charity'
            WHEN scheme IN ({literal_list(_COMPANY_SCHEMES)}) OR {_has(_LEGAL_FORM)} THEN 'company'
            WHEN {_has(_NHS)} AND NOT {_has(_NAMED_AFTER_ONE, "CHARIT[A-Z]+|FRIENDS")} THEN 'public_body'
            WHEN {_has(_CHARITY)} THEN 'charity'
            WHEN {_has(_GOVERNMENT)} AND NOT {_has(_NAMED_AFTER_ONE)} THEN 'public_body'
            ELSE 'unknown'
        END AS payee_class
        FROM (
            SELECT
                *,
                trim(regexp_replace(upper(replace(supplier, '.', '')), '\W+', ' ', 'g')) AS words,
                if(match_status = 'matched', regexp_extract(match_id, '^[A-Z]+-[A-Z]+'), NULL) AS scheme,
                if(match_status = 'matched', match_type, NULL) AS kind
            FROM ({matches})
        )
        LEFT JOIN (FROM ({verdicts}) WHERE _shown_as IS NOT NULL) ON _party = supplier
    """
