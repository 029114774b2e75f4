"""The four lists that classify a programme. The site gives labels on one request and codes on the next."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from ftc_assets.schema.funding import UMLAUTS

NATIONWIDE = "bundesweit"


def without_umlauts(text: str) -> str:
    return text.lower().translate(str.maketrans(UMLAUTS))


@lru_cache(1000)
def spelling_key(text: str) -> str:
    """The text's letters and digits in ASCII, which are the same for most codes as for their labels."""
    return re.sub(r"[\W_]+", "", without_umlauts(text))


@dataclass(frozen=True)
class Category:
    column: str
    heading: str
    """What pages and the export call it."""
    labels: tuple[str, ...]
    irregular_codes: tuple[tuple[str, str], ...] = ()

    def label(self, value: str) -> str | None:
        return self._by_key.get(spelling_key(value))

    def labelled(self, values: Iterable[str]) -> list[str]:
        """Each value once, in order. One that is not known stays as it is."""
        return list(dict.fromkeys(self.label(value) or value for value in self._rejoined(values)))

    def _rejoined(self, values: Iterable[str]) -> list[str]:
        """Mends a label that was split at its own comma."""
        whole: list[str] = []
        for value in values:
            if whole and self.label(f"{whole[-1]}, {value}"):
                whole[-1] += f", {value}"
            elif value:
                whole.append(value)
        return whole

    @cached_property
    def _by_key(self) -> dict[str, str]:
        spellings = [*((label, label) for label in self.labels), *self.irregular_codes]
        return {spelling_key(spelling): label for spelling, label in spellings}


TYPE = Category(
    "funding_type", "Förderart", ("Beteiligung", "Bürgschaft", "Darlehen", "Garantie", "Sonstige", "Zuschuss")
)
AREA = Category(
    "funding_area",
    "Förderbereich",
    (
        "Arbeit",
        "Aus- & Weiterbildung",
        "Außenwirtschaft",
        "Beratung",
        "Corona-Hilfe",
        "Digitalisierung",
        "Energieeffizienz & Erneuerbare Energien",
        "Existenzgründung & -festigung",
        "Forschung & Innovation (themenoffen)",
        "Forschung & Innovation (themenspezifisch)",
        "Frauenförderung",
        "Gesundheit & Soziales",
        "Infrastruktur",
        "Kultur, Medien & Sport",
        "Landwirtschaft & Ländliche Entwicklung",
        "Messen & Ausstellungen",
        "Mobilität",
        "Regionalförderung",
        "Smart Cities & Regionen",
        "Städtebau & Stadterneuerung",
        "Umwelt- & Naturschutz",
        "Unternehmensfinanzierung",
        "Wohnungsbau & Modernisierung",
    ),
    (("corona", "Corona-Hilfe"),),
)
LOCATION = Category(
    "funding_location",
    "Fördergebiet",
    (
        NATIONWIDE,
        "Baden-Württemberg",
        "Bayern",
        "Berlin",
        "Brandenburg",
        "Bremen",
        "Hamburg",
        "Hessen",
        "Mecklenburg-Vorpommern",
        "Niedersachsen",
        "Nordrhein-Westfalen",
        "Rheinland-Pfalz",
        "Saarland",
        "Sachsen",
        "Sachsen-Anhalt",
        "Schleswig-Holstein",
        "Sonstige",
        "Thüringen",
    ),
    (("de_ni", "Niedersachsen"), ("de_st", "Sachsen-Anhalt"), ("schlesig_holstein", "Schleswig-Holstein")),
)
APPLICANTS = Category(
    "eligible_applicants",
    "Förderberechtigte",
    (
        "Bildungseinrichtung",
        "Existenzgründer/in",
        "Forschungseinrichtung",
        "Hochschule",
        "Kommune",
        "Öffentliche Einrichtung",
        "Privatperson",
        "Unternehmen",
        "Verband/Vereinigung",
    ),
)
CATEGORIES = (TYPE, AREA, LOCATION, APPLICANTS)
