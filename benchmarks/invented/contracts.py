"""Contracting processes as the Open Contracting data registry offers them: a compiled release a line, gzipped."""

import gzip
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from benchmarks.invented.companies import company_numbers
from benchmarks.invented.dice import Dice, dated, joined, where
from benchmarks.invented.names import as_typed, company_names, proper_nouns, prose, trading_names
from benchmarks.invented.places import postcodes, streets, towns
from benchmarks.invented.sizes import Size
from benchmarks.invented.writing import as_bytes, filled, in_batches

_SERVICES = {"contracts-finder": ("ocds-b5fd17", 0.75), "find-a-tender": ("ocds-h6vhtk", 0.25)}
_BUYERS = 5000
_PROCESSES_A_SUPPLIER = 5
_PERIOD = '"contractPeriod": {"startDate": "$starts", "endDate": "$ends"}'
_VALUE = '"value": {"amount": $amount, "currency": "GBP"}'
_PROCESS = (
    '{"tag": ["compiled"], "id": "$ocid-$published", "date": "$published", "ocid": "$ocid", "language": "en", '
    '"initiationType": "tender", "tender": {"id": "$reference", "title": "$title", "description": "$description", '
    '"status": "complete", "classification": {"scheme": "CPV", "id": "$cpv", "description": "$trade"}, '
    '"items": [{"id": "1", "deliveryAddresses": [{"region": "South West", "countryName": "United Kingdom"}]}], '
    f'{_VALUE}, "procurementMethod": "selective", "procurementMethodDetails": "Call-off from a framework agreement", '
    f'"tenderPeriod": {{"endDate": "$awarded"}}, {_PERIOD}, "suitability": {{"sme": true, "vcse": false}}, '
    '"documents": [$document, $document], "mainProcurementCategory": "services"}, '
    '"parties": [{"id": "GB-CFS-$buyer_id", "name": "$buyer", "identifier": {"legalName": "$buyer"}, '
    '"address": {"streetAddress": "$street", "locality": "$town", "postalCode": "$postcode", '
    '"countryName": "England"}, '
    '"contactPoint": {"name": "Pat Example", "email": "buying@example.org", "telephone": "01632 960100"}, '
    '"roles": ["buyer"]}$parties], "buyer": {"id": "GB-CFS-$buyer_id", "name": "$buyer"}$awards}\n'
)
_AWARDS = (
    ', "awards": [{"id": "$ocid-1", "status": "active", "date": "$awarded", "datePublished": "$published", '
    f'{_VALUE}, "suppliers": [$suppliers], {_PERIOD}, "documents": [$document]}}]'
)
_DOCUMENT = (
    '{"id": "1", "documentType": "awardNotice", "description": "Awarded contract notice", '
    '"url": "https://notices.example.org/Notice/$notice", "datePublished": "$published", "format": "text/html", '
    '"language": "en"}'
)
_PARTY = (
    ', {"id": "$id", "name": "$name", "identifier": {"legalName": "$name"$number}, '
    '"address": {"streetAddress": "$street\\n$town\\n$postcode\\nGB"}, "details": {"scale": "sme", "vcse": false}, '
    '"roles": ["supplier"]}'
)


def write_contracts(folder: Path, size: Size, seed: int) -> None:
    first = 0
    for service, (prefix, share) in _SERVICES.items():
        rows = np.arange(first, first := first + max(1, round(size.contracts * share)))
        with gzip.GzipFile(folder / f"{service}.jsonl.gz", "wb", compresslevel=2, mtime=0) as file:
            file.writelines(_processes(some, prefix, size, seed) for some in in_batches(rows))


def _processes(rows: np.ndarray, prefix: str, size: Size, seed: int) -> bytes:
    """Nine in ten have an award, and a tenth of those a second supplier."""
    dice = Dice(rows, "contracts", seed)
    buyers, trades, day = dice.below(_BUYERS, skew=3), dice.below(900, skew=3), dice.days(2015, 2025)
    buyer, has_award, has_two = Dice(buyers, "buyers", seed), dice.chance(0.92), dice.chance(0.1)
    (supplier, party), (second, second_party) = (_suppliers(dice, size, seed) for _ in range(2))
    after = {"awarded": 0, "published": 20, "starts": 30, "ends": 760}
    facts = {name: dated(day + days, "%Y-%m-%dT00:00:00Z") for name, days in after.items()}
    facts |= {
        "ocid": joined(prefix, *map(dice.hexadecimal, (8, 4, 4, 4, 12)), by="-"),
        "amount": dice.pounds(90_000, 1.8),
        "document": filled(_DOCUMENT, notice=dice.hexadecimal(36), **facts),
    }
    awards = filled(_AWARDS, suppliers=joined(supplier, where(has_two, second), by=", "), **facts)
    kind = buyer.one_of(["Borough Council", "NHS Foundation Trust", "Academy Trust", "Agency"])
    processes = filled(
        _PROCESS,
        reference=dice.hexadecimal(12),
        title=prose(dice, 14),
        description=joined(*[prose(dice, 40)] * 3, by=". "),
        cpv=30_000_000 + trades * 10_000,
        trade=prose(Dice(np.arange(900), "trades", seed), 9).take(trades),
        buyer_id=buyers,
        buyer=joined(pc.ascii_title(proper_nouns(buyer, 60_000)), " ", kind),
        street=pc.ascii_title(streets(buyer)),
        town=pc.ascii_title(towns(buyer)),
        postcode=postcodes(buyer, size.postcodes),
        parties=where(has_award, joined(party, where(has_two, second_party))),
        awards=where(has_award, awards),
        **facts,
    )
    return as_bytes(processes)


def _suppliers(dice: Dice, size: Size, seed: int) -> tuple[object, object]:
    """As an award names them, and as parties. Four in five are registered, and half of those are given their number."""
    suppliers = dice.below(max(1, size.contracts // _PROCESSES_A_SUPPLIER), skew=3)
    supplier = Dice(suppliers, "suppliers", seed)
    is_registered, companies = supplier.chance(0.8), supplier.below(size.companies)
    is_stated, number = is_registered & supplier.chance(0.5), company_numbers(companies)
    name = where(is_registered, company_names(size.companies, seed).take(companies), trading_names(supplier))
    named = {"id": where(is_stated, joined("GB-COH-", number), joined("GB-CFS-S", suppliers))}
    named["name"] = as_typed(name, supplier)
    party = filled(
        _PARTY,
        number=where(is_stated, joined(', "scheme": "GB-COH", "id": "', number, '"')),
        street=pc.ascii_title(streets(supplier)),
        town=towns(supplier),
        postcode=postcodes(supplier, size.postcodes),
        **named,
    )
    return filled('{"id": "$id", "name": "$name"}', **named), party
