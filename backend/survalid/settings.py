"""How a server or a worker is configured. The limits on input and work are in `limits`."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote

import platformdirs
from pydantic import (
    BeforeValidator,
    Field,
    HttpUrl,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    model_validator,
)

from survalid.environment import FromEnvironment
from survalid.errors import InputError
from survalid.limits import Limits


def _split(value: Any) -> Any:
    return value.lower().replace(",", " ").split() if isinstance(value, str) else value


Names = Annotated[tuple[str, ...], BeforeValidator(_split)]


class Settings(FromEnvironment):
    """docs/settings.md explains each."""

    data_dir: Path = Field(default_factory=lambda: platformdirs.user_data_path("survalid"))
    database_url: SecretStr | None = None
    broker_url: SecretStr | None = None
    concurrency: PositiveInt | None = None
    lease_seconds: PositiveFloat = 15
    cache_bytes: PositiveInt = 20 * 2**30
    warm_up: bool = True
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] | None = None

    token: SecretStr | None = None
    accounts: bool = False
    public_url: HttpUrl | None = None
    allowed_hosts: Names = ()
    trusted_proxies: Names = ("127.0.0.1", "::1")
    session_hours: PositiveFloat = 12
    metrics_token: SecretStr | None = None
    webhook_hosts: Names = ()

    oidc_issuer: str | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None
    oidc_domains: Names = ()
    oidc_trust_email: bool = False

    max_stored_bytes: PositiveInt = 50 * 2**30
    max_queued_jobs: PositiveInt = 500
    max_queued_seconds: PositiveFloat = 48 * 3600

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        given = [self.oidc_issuer, self.oidc_client_id, self.oidc_client_secret]
        if any(given) and not all([*given, self.accounts, self.public_url]):
            raise ValueError(
                "Single sign-on needs SURVALID_OIDC_ISSUER, SURVALID_OIDC_CLIENT_ID, "
                "SURVALID_OIDC_CLIENT_SECRET, SURVALID_PUBLIC_URL and SURVALID_ACCOUNTS=true"
            )
        if self.public_url and self.public_url.path != "/":
            raise ValueError("SURVALID_PUBLIC_URL cannot have a path: use a host name of its own")
        return self

    @property
    def database(self) -> str:
        """The database's URL: by default, SQLite in the data folder."""
        if self.database_url:
            return self.database_url.get_secret_value()
        return sqlite_url(self.folder() / "survalid.db")

    @property
    def origin(self) -> str | None:
        """The public address, as a browser's Origin header spells it."""
        return str(self.public_url).rstrip("/") if self.public_url else None

    @property
    def https(self) -> bool:
        return self.public_url is not None and self.public_url.scheme == "https"

    def folder(self, name: str = "") -> Path:
        """The data folder or one inside it, made if need be and private to its owner."""
        root = self.data_dir.expanduser().resolve()
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        if root.stat().st_mode & 0o077:
            root.chmod(0o700)
        (root / name).mkdir(mode=0o700, exist_ok=True)
        return root / name


def load_settings() -> Settings:
    """The environment's settings, with every limit checked and the data folder made."""
    Limits()
    settings = Settings()
    try:
        settings.folder()
    except OSError as error:
        raise InputError(f"Cannot use the data folder (SURVALID_DATA_DIR): {error}") from None
    return settings


def sqlite_url(file: Path) -> str:
    # SQLAlchemy would decode a folder's % signs, and cut the path short at a question mark.
    return f"sqlite:///{quote(str(file.resolve()))}"


def bundled(folder: Literal["frontend", "alembic"]) -> Path:
    """A folder that a wheel carries inside the package, and a checkout at its root."""
    here = Path(__file__).resolve().parent
    packed = here / "_bundled" / folder
    return packed if packed.exists() else here.parents[1] / folder
