"""Reads programmes from the official XML export. Its property names mislead, so the mapping is spelt out here."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import chain

from ftc_assets import clock
from ftc_assets.reading.files import InputFile
from ftc_assets.sources.foerderdatenbank.categories import CATEGORIES, without_umlauts
from ftc_assets.sources.foerderdatenbank.documents import REFERENCE, Document, Documents, code_of, open_export, path_of
from ftc_assets.sources.foerderdatenbank.errors import UnreadableProgrammeError
from ftc_assets.sources.foerderdatenbank.markup import absolute, clean_html, wrapped
from ftc_assets.sources.foerderdatenbank.programme import Harvest, Record
from ftc_assets.sources.foerderdatenbank.site import ROOT

_SECTIONS: Mapping[str, Mapping[str, str]] = {
    "description": {"teaserText": "Kurztext", "summary": "Volltext"},
    "more_info": {
        "regulatoryFWork": "rechtliche Voraussetzungen",
        "procMethod": "Verfahrensablauf",
        "procInfluence": "Fristen",
        "progress": "Bearbeitungsdauer",
        "competenceDescr": "Erforderliche Unterlagen",
    },
    "legal_basis": {"bodyText": "", "procDescription": ""},
}
"""For each long text, the properties that make it up and their headings."""
_CLASSIFIERS = {category.column: without_umlauts(category.heading).capitalize() for category in CATEGORIES} | {
    "funding_level": "Foerdergeber",
    "company_size": "Unternehmensgroesse",
}


def read_export(files: Sequence[InputFile]) -> Harvest:
    harvest = Harvest()
    with open_export(files, harvest.oddities) as documents:
        resolver = _Resolver(documents)
        for path in documents.programmes:
            try:
                document = documents.read(path)
                if document.type == "ServiceOffer":
                    harvest.add(_page_of(path), resolver.content(document))
                    harvest.properties.update(filter(document.has, chain(*_SECTIONS.values())))
                else:
                    harvest.oddities[f"a {document.type} document among the programmes was skipped"] += 1
            except UnreadableProgrammeError as problem:
                harvest.set_aside(_page_of(path), problem)
    return harvest


class _Resolver:
    """Puts what a programme refers to in its place, so that a change to a contact is a change to the programme."""

    def __init__(self, documents: Documents) -> None:
        self._documents = documents
        self._url = cache(self._read_url)
        self._name = cache(self._read_name)
        self._contact = cache(self._read_contact)

    def content(self, programme: Document) -> Record:
        classes = programme.classified("cl2Processes")
        return {
            "title": programme.text("title"),
            **{column: self._long_text(programme, sections) for column, sections in _SECTIONS.items()},
            **{column: list(map(code_of, classes.get(name, []))) for column, name in _CLASSIFIERS.items()},
            **next(filter(None, map(self._contact, programme.links("cl2Contacts"))), {}),
            "funding_body": next(filter(None, map(self._name, classes.get("Foerderorganisation", []))), None),
            "further_links": list(map(self._url, programme.links("cl2CustServices"))),
            "status_note": programme.text("header"),
            "date_of_issue": clock.utc_time(programme.text("dateOfIssue")),
            "keywords": programme.text("keywords"),
        }

    def _long_text(self, programme: Document, sections: Mapping[str, str]) -> str | None:
        found = []
        for name, heading in sections.items():
            text = programme.rich_text(name)
            if text is not None and (html := clean_html(text, self._url)):
                found.append(f"<h3>{heading}</h3>\n{html}" if heading else html)
        return wrapped(found)

    def _read_url(self, reference: str) -> str | None:
        if not reference.startswith(REFERENCE):
            return absolute(reference, ROOT)
        target = reference.partition("#")[0]
        document = self._documents.follow(target)
        return absolute(document.text("url") or _page_of(path_of(target)), ROOT) if document else None

    def _read_name(self, reference: str) -> str | None:
        body = self._documents.follow(reference, "ContactData")
        return body.text("title") if body else None

    def _read_contact(self, reference: str) -> Record:
        contact = self._documents.follow(reference, "ContactData")
        if contact is None:
            return {}
        addresses = (self._documents.follow(link, "Address") for link in contact.links("cl2Addresses"))
        address = next(filter(None, addresses), None)
        return {
            "contact_info_institution": contact.text("title"),
            "contact_info_street": _joined(address, "road", "houseId"),
            "contact_info_city": _joined(address, "zipCode", "city"),
            **{f"contact_info_{name}": contact.text(name) for name in ("fax", "phone", "email")},
            "contact_info_website": next(filter(None, map(self._url, contact.links("website"))), None),
        }


def _page_of(path: str) -> str:
    return f"{ROOT}{path}.html"


def _joined(document: Document | None, *names: str) -> str | None:
    return " ".join(filter(None, map(document.text, names))) if document else None
