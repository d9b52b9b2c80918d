"""The settings that affect the whole server. They come from the environment or .env, never from a page."""

import os
import re
from io import StringIO
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

import platformdirs
from dotenv import load_dotenv
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from toolglass.refusal import Refusal, problem_at
from toolglass.text import decode

LOOPBACK_NAMES = ("127.0.0.1", "localhost", "::1")
HOW_TO_HOST = "Set TOOLGLASS_PASSWORD first, or OIDC sign-in, or TOOLGLASS_PUBLIC_DEMO=true to let anybody in."
# It goes between brackets in a header, so it has no brackets, spaces or letters outside ASCII.
CONTACT = re.compile(r"(?!.*[()])(https?://[!-~]+|[!-~]+@[!-~]+)\.[!-~]+")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TOOLGLASS_", env_ignore_empty=True)

    api_key: SecretStr | None = Field(default=None, validation_alias="OPENAI_API_KEY")
    base_url: str | None = Field(default=None, validation_alias="OPENAI_BASE_URL")
    model: str | None = None
    builtin_model: str | None = None
    search_by_meaning: bool = True
    home: Path = platformdirs.user_data_path("toolglass", appauthor=False)
    database_url: SecretStr | None = None
    password: SecretStr | None = None
    oidc_issuer: str | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: SecretStr | None = None
    oidc_allowed: str = ""
    public_demo: bool = False
    public_url: str | None = None
    visitor_daily_tokens: int = Field(default=200_000, ge=0)
    daily_tokens: int = Field(default=5_000_000, ge=0)
    visitor_megabytes: int = Field(default=500, ge=1)
    total_megabytes: int = Field(default=5_000, ge=1)
    questions_a_minute: int = Field(default=30, ge=1)
    retention_days: float | None = Field(default=None, gt=0, le=36_500)
    retries: int = Field(default=4, ge=0, le=10)
    context_tokens: int | None = Field(default=None, ge=256)
    effort: Literal["low", "medium", "high"] | None = None
    reply_seconds: float = Field(default=900, gt=0, le=86_400)
    concurrency: int = Field(default=8, ge=1, le=64)
    tavily_key: SecretStr | None = Field(default=None, validation_alias="TAVILY_API_KEY")
    wikipedia_contact: str | None = Field(default=None, max_length=200)
    image_model: str = "gpt-image-2.6-flare"
    speech_model: str = "gpt-realtime-2.1-mini"
    allowed_hosts: str = ""
    service_urls: dict[str, str] = {}
    mcp_config: Path | None = None
    tools_file: Path | None = None

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    @field_validator("public_url")
    @classmethod
    def _is_an_address(cls, url: str | None) -> str | None:
        if url and not urlsplit(url).hostname:
            raise ValueError("it should look like https://toolglass.example.com")
        return url

    @field_validator("wikipedia_contact")
    @classmethod
    def _is_a_contact(cls, contact: str | None) -> str | None:
        if contact and not CONTACT.fullmatch(contact):
            raise ValueError("it should be one email address, or one web address that begins with https://")
        return contact

    @property
    def is_hosted(self) -> bool:
        return bool(self.password or self.oidc_issuer or self.public_demo)

    def check_serving(self, address: str) -> None:
        """Refuse to serve other computers by accident."""
        is_public = (
            address not in LOOPBACK_NAMES or urlsplit(self.public_url or "//localhost").hostname not in LOOPBACK_NAMES
        )
        if is_public and not self.is_hosted:
            raise Refusal(f"At {self.public_url or address}, other computers could use Toolglass. {HOW_TO_HOST}")
        if self.oidc_issuer and not (
            self.oidc_client_id and self.oidc_client_secret and self.oidc_allowed and self.public_url
        ):
            raise Refusal(
                "Sign-in also needs TOOLGLASS_OIDC_CLIENT_ID, TOOLGLASS_OIDC_CLIENT_SECRET, TOOLGLASS_OIDC_ALLOWED "
                "and TOOLGLASS_PUBLIC_URL."
            )


def load_settings() -> Settings:
    """Add the working folder's .env to the environment, where libraries find their own settings too, and read it."""
    if Path(".env").is_file():
        load_dotenv(stream=StringIO(decode(Path(".env").read_bytes())), interpolate=False)
    for name, value in os.environ.items():
        # GNOME writes a SOCKS proxy's address like this, and httpx knows only socks5://.
        if name.lower().endswith("_proxy") and value.startswith("socks://"):
            os.environ[name] = value.replace("socks://", "socks5://", 1)
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise Refusal(f"TOOLGLASS_{str(first['loc'][0]).upper()} is wrong: {problem_at('', first)}.") from None
    except SettingsError:
        raise Refusal("TOOLGLASS_SERVICE_URLS must be a JSON object.") from None
