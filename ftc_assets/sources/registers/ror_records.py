"""The parts of a ROR record that we read, in its two schemas."""

from pydantic import BaseModel


class RorName(BaseModel):
    value: str
    types: list[str]


class RorLink(BaseModel):
    type: str
    value: str


class RorPlace(BaseModel):
    country_code: str | None
    country_name: str | None = None
    country_subdivision_name: str | None = None
    name: str | None = None


class RorLocation(BaseModel):
    geonames_details: RorPlace


class ExternalIds(BaseModel):
    type: str
    all: list[str]


class RorRelationship(BaseModel):
    type: str
    id: str


class RorRecord(BaseModel):
    id: str
    names: list[RorName]
    types: list[str]
    status: str
    locations: list[RorLocation]
    links: list[RorLink] = []
    external_ids: list[ExternalIds] = []
    relationships: list[RorRelationship] = []

    def place(self, country_code: str) -> RorPlace | None:
        places = (location.geonames_details for location in self.locations)
        return next((place for place in places if place.country_code == country_code), None)

    def related(self, relationship: str) -> list[str]:
        return [other.id for other in self.relationships if other.type.lower() == relationship]


class _RorLabel(BaseModel):
    label: str


class _RorAddress(BaseModel):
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
    country: RorPlace
    addresses: list[_RorAddress]
    aliases: list[str] = []
    acronyms: list[str] = []
    labels: list[_RorLabel] = []
    links: list[str] = []
    external_ids: dict[str, _Ids] = {}
    relationships: list[RorRelationship] = []

    def upgraded(self) -> RorRecord:
        other_names = [*self.aliases, *self.acronyms, *(label.label for label in self.labels)]
        address = next(iter(self.addresses), _RorAddress())
        place = self.country.model_copy(update={"name": address.city, "country_subdivision_name": address.state})
        return RorRecord(
            id=self.id,
            names=[
                RorName(value=self.name, types=["ror_display"]),
                *(RorName(value=name, types=[]) for name in other_names),
            ],
            types=[kind.lower() for kind in self.types],
            status=self.status,
            locations=[RorLocation(geonames_details=place)],
            links=[RorLink(type="website", value=url) for url in self.links],
            external_ids=[
                ExternalIds(type=scheme.lower(), all=[ids.all] if isinstance(ids.all, str) else ids.all)
                for scheme, ids in self.external_ids.items()
            ],
            relationships=self.relationships,
        )
