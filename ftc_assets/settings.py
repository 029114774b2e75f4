"""Every setting, read from the environment or a `.env` file."""

import json
import re
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote, unquote, urlsplit

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from ftc_assets.errors import FtcError

_URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s]+(?=@)")
_SECRET_PARAMETER = re.compile(r"(?i)([?&](?:api_?)?(?:token|key|password|secret)=)[^&\s'\"]+")
_SHORTEST_SECRET = 6
FUNDING_LICENCE, FUNDING_LICENCE_URL = "CC BY-ND 4.0", "https://creativecommons.org/licenses/by-nd/4.0/deed.de"


def _setting(default: Any, variable: str, description: str, **limits: Any) -> Any:
    return Field(default, validation_alias=variable, description=description, **limits)


def revealed(secret: SecretStr | None) -> str:
    return secret.get_secret_value() if secret else ""


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_file=".env", extra="ignore", env_ignore_empty=True, frozen=True)

    home: str = _setting("data", "FTC_HOME", "The store: a folder or an `s3://` URL")
    sample: bool = _setting(False, "FTC_SAMPLE", "Use the invented sample, in its own store, as `--sample` does")
    automation: bool = _setting(False, "FTC_AUTOMATION", "Start the schedules and sensors switched on")
    memory_gb: float = _setting(6, "FTC_MEMORY_GB", "Memory for a run: one step works at a time for each 3 GB", gt=0)
    keep_downloads: int = _setting(2, "FTC_KEEP_DOWNLOADS", "Superseded downloads to keep for each source", ge=0)

    mirror: str | None = _setting(None, "FTC_MIRROR", "Send `https://host/path` to this URL plus `/host/path`")
    cache_hours: float = _setting(3, "FTC_CACHE_HOURS", "Do not repeat a download within this time", ge=0)
    obey_robots: bool = _setting(False, "FTC_OBEY_ROBOTS", "Refuse URLs that a site's robots.txt disallows")
    requests_per_second: float = _setting(8, "FTC_REQUESTS_PER_SECOND", "Pace for each host", gt=0)
    http_timeout: float | None = _setting(
        None, "FTC_HTTP_TIMEOUT", "Seconds of silence before a request fails; else 30, or 300 for an export", gt=0
    )
    http_retries: int = _setting(3, "FTC_HTTP_RETRIES", "Further tries after a request fails", ge=0)
    contact: str | None = _setting(
        None, "FTC_CONTACT", "Your email or website, sent to publishers in the User-Agent", pattern=r"^[ -~]+$"
    )
    https_proxy: SecretStr | None = _setting(None, "HTTPS_PROXY", "The proxy for `https` URLs; else the system's")
    http_proxy: SecretStr | None = _setting(None, "HTTP_PROXY", "The proxy for `http` URLs; else the system's")
    no_proxy: str | None = _setting(None, "NO_PROXY", "Hosts to ask directly, separated by commas")
    ca_bundle: Path | None = _setting(None, "REQUESTS_CA_BUNDLE", "PEM certificates to trust besides the system's")

    # Registers
    ccni_removal_dates: bool = _setting(False, "FTC_CCNI_REMOVAL_DATES", "Look up ccni's removal dates, a page each")
    hesa_header: SecretStr | None = _setting(None, "FTC_HESA_HEADER", "`Name: value` of a header that HESA issued")

    # Postcodes
    postcode_product: Literal["NSPL", "ONSPD"] = _setting("NSPL", "FTC_POSTCODE_PRODUCT", "`NSPL` or `ONSPD`")
    ni_postcodes: bool = _setting(False, "FTC_NI_POSTCODES", "Use Northern Irish postcodes, under their own licence")
    pc_url: str | None = _setting(None, "PC_URL", "Ask this API, with `{}` for the postcode, in place of the ONS file")
    pc_field: str = _setting("postalCode", "PC_FIELD", "The column of `organisation` that holds the postcode")
    pc_fields_to_add: str = _setting(
        "cty,laua,ward,ctry,rgn,pcon,ttwa,lsoa,msoa", "PC_FIELDS_TO_ADD", "The kinds of area to put in `location`"
    )

    # Spending
    spending_publishers: Path | None = _setting(None, "FTC_SPENDING_PUBLISHERS", "A TOML file of more publishers")

    # Matching
    match_mode: Literal["automated_safe", "manual_verification"] = _setting(
        "automated_safe", "FTC_MATCH_MODE", "Which of centgovspend's rules judge OpenCorporates' scores"
    )
    lookups_per_run: int = _setting(2000, "FTC_LOOKUPS_PER_RUN", "Most look-ups that a run makes in each API", ge=1)
    psc_snapshot: bool = _setting(False, "FTC_PSC_SNAPSHOT", "Fetch `ownership`, keeping a nameless row per person")
    ch_api_key: SecretStr | None = _setting(None, "FTC_CH_API_KEY", "Companies House API key")
    opencorporates_token: SecretStr | None = _setting(None, "FTC_OPENCORPORATES_TOKEN", "OpenCorporates API token")

    # Funding
    funding_reader: Literal["export", "crawl"] = _setting(
        "export", "FTC_FUNDING_READER", "Download the Förderdatenbank's XML export, or crawl its pages"
    )
    funding_crawl_delay: float = _setting(
        3, "FTC_FUNDING_CRAWL_DELAY", "Seconds between a crawl's requests, unless robots.txt asks for more", ge=0
    )
    funding_licence: str = _setting(FUNDING_LICENCE, "FTC_FUNDING_LICENCE", "The licence that the funding data names")
    funding_licence_url: str = _setting(FUNDING_LICENCE_URL, "FTC_FUNDING_LICENCE_URL", "That licence's URL")
    funding_bucket: str | None = _setting(None, "FTC_FUNDING_BUCKET", "S3 bucket that also gets the funding zips")

    # Other servers
    db_uri: SecretStr | None = _setting(None, "DB_URI", "Publish every table to this SQL database")
    db_schema: str | None = _setting(None, "DB_SCHEMA", "The PostgreSQL schema, made if it is missing")
    es_url: SecretStr | None = _setting(None, "ES_URL", "Publish to this Elasticsearch or OpenSearch server")
    es_api_key: SecretStr | None = _setting(None, "ES_API_KEY", "That server's API key, in its encoded form")
    es_ca_certs: Path | None = _setting(None, "ES_CA_CERTS", "PEM certificates to trust for that server alone")
    es_index: str = _setting(
        "charitysearch",
        "ES_INDEX",
        "The organisations' alias, and the start of the others",
        pattern=r"^[a-z0-9][\w.-]*$",
    )
    es_type: str = _setting("organisation", "ES_TYPE", "The value of each organisation's `type` field")
    es_bulk_limit: int = _setting(500, "ES_BULK_LIMIT", "Most documents in one request", gt=0)
    es_document_function: str | None = _setting(None, "ES_DOCUMENT_FUNCTION", "`module:function` to shape documents")
    mongo_uri: SecretStr | None = _setting(None, "MONGO_URI", "Publish to this MongoDB server")
    mongo_db: str | None = _setting(None, "MONGO_DB", "Its database; else the one in the URI, or `charitysearch`")
    mongo_collection: str = _setting("organisation", "MONGO_COLLECTION", "The organisations' collection")
    mongo_bulk_limit: int = _setting(50_000, "MONGO_BULK_LIMIT", "Most documents in an insert, up to 10,000", gt=0)
    mongo_document_function: str | None = _setting(
        None, "MONGO_DOCUMENT_FUNCTION", "`module:function` to shape documents"
    )
    take_over: str = _setting("", "FTC_TAKE_OVER", "The words that servers' refusals gave, separated by commas")
    webhook_url: SecretStr | None = _setting(None, "FTC_WEBHOOK_URL", "Called when a source fails or goes stale")
    celery_broker: SecretStr | None = _setting(None, "FTC_CELERY_BROKER", "Run steps on workers, through this Redis")
    workspace: Path = _setting(
        Path("~/.cache/ftc-assets"), "FTC_WORKSPACE", "For a store on S3: local copies, logs and scratch space"
    )
    aws_endpoint_url: str | None = _setting(None, "AWS_ENDPOINT_URL", "An S3 server other than Amazon's")
    aws_region: str | None = _setting(None, "AWS_DEFAULT_REGION", "The bucket's region")
    aws_access_key_id: str | None = _setting(None, "AWS_ACCESS_KEY_ID", "S3 key, unless a profile or role gives one")
    aws_secret_access_key: SecretStr | None = _setting(None, "AWS_SECRET_ACCESS_KEY", "That key's secret")
    aws_session_token: SecretStr | None = _setting(None, "AWS_SESSION_TOKEN", "That key's token, if it is temporary")
    aws_ec2_metadata_disabled: bool = _setting(
        True, "AWS_EC2_METADATA_DISABLED", "Set to `false` to use an EC2 instance's role"
    )

    @field_validator("db_uri", "es_url", "mongo_uri", "celery_broker")
    @classmethod
    def _password_is_delimited(cls, url: SecretStr | None) -> SecretStr | None:
        """Refuses a password that a driver would take in part for the host, and print."""
        scheme, _, rest = revealed(url).partition("://")
        if not scheme.startswith("sqlite") and re.search(r"[@/?#\[\]]", rest.rpartition("@")[0]):
            raise ValueError("percent-encode each of @ / ? # [ ] in the user name and password, as in %40 for @")
        return url

    @classmethod
    def load(cls, sample: bool = False) -> "Settings":
        try:
            settings = cls(_env_file_encoding=cls._encoding_of_env_file())  # type: ignore[call-arg]
        except UnicodeError:
            raise FtcError("The file .env cannot be read. Save it again as UTF-8.") from None
        except ValidationError as error:
            causes = "; ".join(f"{problem['loc'][0]}: {problem['msg']}" for problem in error.errors())
            raise FtcError(f"A setting is wrong. {causes}.") from None
        return settings.model_copy(update={"sample": True}) if sample else settings

    @classmethod
    def _encoding_of_env_file(cls) -> str | None:
        """As its first bytes show. Windows PowerShell writes UTF-16, or UTF-8 with a byte-order mark."""
        file = Path(str(cls.model_config["env_file"]))
        return json.detect_encoding(file.read_bytes()) if file.is_file() else None

    @property
    def store_url(self) -> str:
        return f"{self.home.rstrip('/')}/sample" if self.sample else self.home

    @property
    def has_servers(self) -> bool:
        """Whether any server gets a copy of the tables."""
        return bool(self.db_uri or self.es_url or self.mongo_uri)

    def redact(self, text: str) -> str:
        """The text with every key and password blanked out."""
        text = _SECRET_PARAMETER.sub(r"\1***", _URL_CREDENTIALS.sub("***", text))
        for _, value in self:
            if isinstance(value, SecretStr):
                secret = value.get_secret_value()
                if "://" in secret:
                    secret = urlsplit(secret).password or secret
                if len(secret) >= _SHORTEST_SECRET:
                    for spelling in (secret, quote(secret, safe=""), unquote(secret)):
                        text = text.replace(spelling, "***")
        return text
