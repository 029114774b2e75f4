"""The documents of the XML export, and the references between them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from lxml import etree

from ftc_assets.fetching.walls import CHALLENGE, is_challenge
from ftc_assets.reading.files import InputFile, Kind, decode
from ftc_assets.sources.foerderdatenbank.errors import UnreadableProgrammeError
from ftc_assets.sources.foerderdatenbank.markup import Element, one_line, parse_html, text_of

PROGRAMME_FOLDER = "FDB/Content/DE/Foerderprogramm/"
MAX_DOCUMENT_BYTES = 32 * 2**20
REFERENCE = "target:"

_HREF = "{http://www.w3.org/1999/xlink}href"
_PATH = re.compile(r"(?:^|/)((?:FDB/Content|(?<=BMWI/)FDB|SiteGlobals|_config)/.+?)(?:\.xml)?$")
_FORBIDDEN_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|&#(?:x0*(?:[0-8bcef]|1[0-9a-f])|0*[0-8]);", re.I)
_EMPTY_RICH_TEXT = re.compile(r"\s*(<div[^>]*>\s*(</div>)?)?\s*")


class Document:
    """A flat list of properties, any of which may be missing."""

    def __init__(self, root: Element) -> None:
        if root.tag != "document" or not root.get("type"):
            raise UnreadableProgrammeError("is not a document of the export")
        self.type: str = root.get("type").removeprefix("gsb:")
        self.path = path_of(f"{root.get('path')}/{root.get('name')}")
        self._properties = {item.get("name"): item for item in root.iterchildren("property")}

    def has(self, name: str) -> bool:
        return f"gsb:{name}" in self._properties

    def text(self, name: str) -> str | None:
        item = self._properties.get(f"gsb:{name}")
        return None if item is None else one_line(item.findtext("value")) or text_of(self.rich_text(name))

    def rich_text(self, name: str) -> Element | None:
        item = self._properties.get(f"gsb:{name}")
        html = "" if item is None else item.findtext("text", "").strip().removeprefix("<![CDATA[").removesuffix("]]>")
        return None if _EMPTY_RICH_TEXT.fullmatch(html) else parse_html(html)

    def links(self, name: str) -> list[str]:
        """What a list of links refers to, whether or not it is classified."""
        item = self._properties.get(f"gsb:{name}")
        return [] if item is None else [href for links in item.iter("links") for href in _hrefs(links)]

    def classified(self, name: str) -> dict[str, list[str]]:
        item = self._properties.get(f"gsb:{name}")
        found: dict[str, list[str]] = {}
        for group in [] if item is None else item.iter("classifiedLinkList"):
            for classifier in _hrefs(group.find("classifierLinks")):
                found.setdefault(code_of(classifier), []).extend(_hrefs(group.find("links")))
        return found


class Documents:
    """The export's documents by path. Each is parsed only when asked for, as most are never referred to."""

    def __init__(self, readers: Mapping[str, Callable[[], bytes]], oddities: Counter[str]) -> None:
        self._readers = readers
        self._oddities = oddities
        self.programmes = sorted(path for path in readers if path.startswith(PROGRAMME_FOLDER))

    def read(self, path: str) -> Document:
        return _parse(self._readers[path]())

    def follow(self, reference: str, *types: str) -> Document | None:
        """The document, or None if it is absent or of another type. One that is damaged raises."""
        path = path_of(reference)
        try:
            document = self.read(path) if path in self._readers else None
        except UnreadableProgrammeError as error:
            raise UnreadableProgrammeError(f"refers to {path}.xml, which {error}") from error
        if document and (not types or document.type in types):
            return document
        self._oddities["a reference to an absent or unexpected document was skipped"] += 1
        return None


@contextmanager
def open_export(files: Sequence[InputFile], oddities: Counter[str]) -> Iterator[Documents]:
    """The last zip among the files or, if there is none, the files themselves as an unpacked export."""
    if zips := [file for file in files if file.kind is Kind.ZIP and file.member is None]:
        with zips[-1].archive() as archive:
            members = [m for m in archive.infolist() if m.filename.endswith(".xml") and "__MACOSX" not in m.filename]
            if any(member.file_size > MAX_DOCUMENT_BYTES for member in members):
                raise zips[-1].unreadable(f"has a document larger than the limit of {MAX_DOCUMENT_BYTES >> 20} MB")
            yield Documents({path_of(m.filename): partial(archive.read, m) for m in members}, oddities)
    else:
        yield Documents({_own_path(file): file.read_bytes for file in files}, oddities)


def path_of(name: str) -> str:
    """A document's path, from a reference to it or from its name in the zip, wherever that was zipped from."""
    found = _PATH.search(name.replace("\\", "/"))
    return found[1] if found else name


def code_of(reference: str) -> str:
    return reference.rpartition("/")[2]


def _own_path(file: InputFile) -> str:
    if is_challenge(file.head):
        raise file.unreadable(f"is {CHALLENGE}")
    if file.is_parquet:
        raise file.unreadable("is a Parquet file; load CorrelAid's with `ftc funding import`")
    if "<document" not in file.opening:
        file.require_data()
        raise file.unreadable("is neither the export, a zip of XML documents, nor a programme's page")
    try:
        return _parse(file.read_bytes(MAX_DOCUMENT_BYTES)).path
    except UnreadableProgrammeError as error:
        raise file.unreadable(str(error)) from error


def _parse(content: bytes) -> Document:
    try:
        return Document(etree.fromstring(content))
    except etree.XMLSyntaxError:
        # Some documents hold control bytes, and some are Windows-1252 though they declare UTF-8.
        mended = _FORBIDDEN_IN_XML.sub("", decode(content)).encode()
    try:
        return Document(etree.fromstring(mended, etree.XMLParser(encoding="utf-8")))
    except etree.XMLSyntaxError as error:
        raise UnreadableProgrammeError(f"is not well-formed XML ({error.msg})") from error


def _hrefs(links: Element | None) -> list[str]:
    return [] if links is None else [href for link in links if (href := link.get(_HREF))]
