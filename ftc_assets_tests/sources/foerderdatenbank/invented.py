"""Invented programmes, as the export and the site would give them."""

from dataclasses import dataclass, field
from html import escape
from unittest import mock

from ftc_assets import catalogue
from ftc_assets.fetching.sample import zipped
from ftc_assets.sources.foerderdatenbank.site import EXPORT_URL, LIST_URL, ROOT
from ftc_assets.sources.foerderdatenbank.steps import SOURCE, STEPS

CONTENT = "FDB/Content/DE"
CHALLENGE = "<html><head><title>Radware Captcha Page</title></head><body>Are you human?</body></html>"
_XLINK = 'xmlns:xlink="http://www.w3.org/1999/xlink"'


@dataclass(frozen=True)
class Programme:
    slug: str
    title: str = "Werkstattbonus"
    summary: str = "Sie erhalten einen Zuschuss."
    conditions: str = "Sie haben eine Werkstatt."
    law: str = "Richtlinie vom 1. Mai"
    fax: str = "030 5550199"
    note: str = ""
    categories: dict = field(default_factory=lambda: {"Foerderart": ["zuschuss"], "Foerdergebiet": ["berlin"]})

    @property
    def path(self):
        return f"{CONTENT}/Foerderprogramm/{self.slug}"

    @property
    def url(self):
        return f"{ROOT}{self.path}.html"

    def documents(self):
        name = self.slug.replace("/", "-")
        contact, address, link, body = (
            f"{CONTENT}/{kind}/{name}" for kind in ("Kontakt", "Adresse", "ExternerLink", "Foerdergeber")
        )
        classes = {
            kind: [f"SiteGlobals/Categories/FDB/{kind}/{code}" for code in codes]
            for kind, codes in self.categories.items()
        }
        texts = {"summary": self.summary, "regulatoryFWork": self.conditions, "bodyText": self.law, "header": self.note}
        return {
            **document(
                self.path,
                "ServiceOffer",
                *(rich(name, text) for name, text in {"title": self.title, **texts}.items()),
                rich("procDescription", ""),
                classified("cl2Processes", **classes, Foerderorganisation=[body]),
                classified("cl2Contacts", Kontakt=[contact]),
                classified("cl2CustServices", Link=[link]),
            ),
            **document(
                contact,
                "ContactData",
                rich("title", "Musterbank"),
                value("fax", self.fax),
                classified("cl2Addresses", Adresse=[address]),
            ),
            **document(address, "Address", value("road", "Am Markt"), value("houseId", "1"), value("city", "Musterau")),
            **document(link, "ExternalLink", value("url", "https://musterbank.example/antrag")),
            **document(body, "ContactData", rich("title", "Ministerium für Muster")),
        }

    def page(self):
        facts = "".join(f"<dt>{kind}:</dt><dd>{', '.join(values)}</dd>" for kind, values in self.categories.items())
        tabs = {
            "Kurzzusammenfassung": self.summary and f"<h3>Volltext</h3><p>{self.summary}</p>",
            "Zusatzinfos ": self.conditions and f"<h3>rechtliche Voraussetzungen</h3><p>{self.conditions}</p>",
            "Rechtsgrundlage": self.law and f"<p>{self.law}</p>",
        }
        articles = "".join(
            f'<h2 class="horizontal--tab-opener">{name}</h2>\n<article><div class="rich--text">{html}</div></article>'
            for name, html in tabs.items()
            if html
        )
        return f"""<!doctype html><html><head><link rel="canonical" href="{self.url}"/></head><body><main>
            <h1 class="title">{self.title}</h1><p class="subtitle--text">{self.note}</p>
            <dl class="document-info-fundingprogram">{facts}
              <dt>Fördergeber:</dt><dd><p class="card--title"><span>Ministerium für <span>Muster</span></span></p></dd>
              <dt>Ansprechpunkt:</dt>
              <dd><p class="card--title">Musterbank</p><p class="adr">Am Markt 1</p><p class="locality">Musterau</p>
                <p class="fax">Fax: {self.fax} </p></dd>
              <dt>Weiterführende Links:</dt><dd><a href="https://musterbank.example/antrag">Antrag</a></dd>
            </dl>
            <div class="container content--main"><div class="content">{articles}</div></div></main></body></html>"""


def several(count):
    return [Programme(f"Bund/p{number:03}", f"Programm {number}") for number in range(count)]


def document(path, kind, *properties):
    folder, _, name = f"/BMWI/{path}".rpartition("/")
    root = f'<document {_XLINK} name="{name}" path="{folder}" type="gsb:{kind}">'
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', root, *(f"  {item}" for item in properties), "</document>\n"]
    return {f"BMWI/{path}.xml": "\n".join(lines).encode()}


def value(name, text):
    return f'<property name="gsb:{name}" type="String"><value>{escape(text)}</value></property>'


def rich(name, html):
    paragraphs = f"<p>{html}</p>" if html and not html.startswith("<p>") else html
    text = escape(f"<![CDATA[<div {_XLINK}>{paragraphs}</div>]]>", quote=False)
    return f'<property name="gsb:{name}" type="RichText"><text>{text}</text></property>'


def classified(name, **targets):
    groups = "".join(
        f"\n    <classifiedLinkList><classifierLinks>{_links([f'SiteGlobals/Classifications/{kind}'])}"
        f"</classifierLinks><links>{_links(paths)}</links></classifiedLinkList>"
        for kind, paths in targets.items()
    )
    lists = f"<classifiedLinkLists>{groups}\n  </classifiedLinkLists>"
    return f'<property name="gsb:{name}" type="ClassifiedLinkLists">{lists}</property>'


def _links(paths):
    return "".join(f'<link xlink:href="target:/BMWI/{path}"/>' for path in paths)


def members(programmes):
    return {name: content for programme in programmes for name, content in programme.documents().items()}


def list_url(number):
    return f"{LIST_URL.partition('?')[0]}?gtp=%2526list%253D{number}" if number > 1 else LIST_URL


def list_page(urls, total, next_url=None):
    card = '<div class="card card--fundingprogram"><p class="card--title"><a href="{}">Programm</a></p></div>'
    cards = "".join(card.format(url.removeprefix(ROOT)) for url in urls)
    forward = f'<a class="forward button" href="{next_url.removeprefix(ROOT)}">weiter</a>' if next_url else ""
    return f'<html><body><span id="hits--count">{total}</span>{cards}{forward}</body></html>'


class Site:
    """Puts programmes on the loopback publisher, and runs the source against it."""

    def __init__(self, ftc, publishers, publishes=False):
        """The zips are built only if it `publishes`, as they cost most of a run."""
        self.ftc, self.publishers, self.publishes = ftc, publishers, publishes
        ftc.env |= {"FTC_CACHE_HOURS": "0", "FTC_FUNDING_CRAWL_DELAY": "0"}

    def export(self, programmes, **replaced):
        self.ftc.env["FTC_FUNDING_READER"] = "export"
        self.publishers.serve(EXPORT_URL, zipped(members(programmes) | replaced))
        return self

    def pages(self, programmes, listed=None, totals=None):
        self.ftc.env["FTC_FUNDING_READER"] = "crawl"
        self.publishers.serve(f"{ROOT}FDB/Content/*", status=404)
        for programme in programmes:
            self.publishers.serve(programme.url, programme.page())
        urls = [programme.url for programme in (programmes if listed is None else listed)]
        for number, start in enumerate(range(0, len(urls), 10), 1):
            following = list_url(number + 1) if start + 10 < len(urls) else None
            total = totals[number - 1] if totals else len(urls)
            self.publishers.serve(list_url(number), list_page(urls[start : start + 10], total, following))
        return self

    def run(self, **options):
        assert self._errors(**options) == []

    def fails(self):
        return self._errors()[0]

    def _errors(self, **options):
        steps = [step for step in STEPS if self.publishes or step.name in (SOURCE.download_step, SOURCE.load_step)]
        with mock.patch.object(catalogue, "STEPS", steps):
            return self.ftc.attempt(SOURCE.name, **options)

    def row(self, programme):
        (row,) = self.ftc.sql("FROM funding_programme WHERE url = $url", url=programme.url)
        return row

    def count(self, condition="true", table="funding_programme"):
        return self.ftc.value(f"SELECT count(*) FROM {table} WHERE {condition}")

    @property
    def versions(self):
        return self.count(table="funding_programme_history")
