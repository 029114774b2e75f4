"""The parts of a ROR record that we read, in its two schemas."""

from pydantic import BaseModel


class Name(BaseModel):
    value: str
    types: list[str]


class RorLink(BaseModel):
    type: str
    value: str


class Place(BaseModel):
    country_code: str | None
    country_name: str | None = None
    country_subdivision_name: str | None = None
    name: str | None = None


class Location(BaseModel):
    geonames_details: Place


class ExternalIds(BaseModel):
    type: str
    all: list[str]


class Relationship(BaseModel):
    type: str
    id: str


class RorRecord(BaseModel):
    id: str
    names: list[Name]
    types: list[str]
    status: str
    locations: list[Location]
    links: list[RorLink] = []
    external_ids: list[ExternalIds] = []
    relationships: list[Relationship] = []

    def place(self, country_code: str) -> Place | None:
        places = (location.geonames_details for location in self.locations)
        return next((place for place in places if place.country_code == country_code), None)

    def related(self, relationship: str) -> list[str]:
        return [other.id for other in self.relationships if other.type.lower() == relationship]


class _Label(BaseModel):
    label: str


class _Address(BaseModel):
    city: str | None = None
    state: str | None = None


class _Ids(BaseModel):
    all: str | list[str]


class SchemaOneRecord(BaseModel):
    """The only schema of releases before April 2024."""

    id: str
    name: str
    types: list[str]
    status: str
    country: Place
    addresses: list[_Address]
    aliases: list[str] = []
    acronyms: list[str] = []
    labels: list[_Label] = []
    links: list[str] = []
    external_ids: dict[str, _Ids] = {}
    relationships: list[Relationship] = []

    def upgraded(self) -> RorRecord:
        other_names = [*self.aliases, *self.acronyms, *(label.label for label in self.labels)]
        address = next(iter(self.addresses), _Address())
        place = self.country.model_copy(update={"name": address.city, "country_subdivision_name": address.state})
        return RorRecord(
            id=self.id,
            names=[Name(value=self.name, types=["ror_display"]), *(Name(value=name, types=[]) for name in other_names)],
            types=[kind.lower() for kind in self.types],
            status=self.status,
            locations=[Location(geonames_details=place)],
            links=[RorLink(type="website", value=url) for url in self.links],
            external_ids=[
                ExternalIds(type=scheme.lower(), all=[ids.all] if isinstance(ids.all, str) else ids.all)
                for scheme, ids in self.external_ids.items()
            ],
            relationships=self.relationships,
        )
