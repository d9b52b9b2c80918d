"""Whatever affects the whole server. It comes from the environment or .env, never from a page."""

from io import StringIO
from pathlib import Path

import platformdirs
from dotenv import load_dotenv
from pydantic import Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from toolglass.text import decode


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TOOLGLASS_", env_ignore_empty=True)

    api_key: SecretStr | None = Field(default=None, validation_alias="OPENAI_API_KEY")
    base_url: str | None = Field(default=None, validation_alias="OPENAI_BASE_URL")
    model: str | None = None
    builtin_model: str | None = None
    home: Path = platformdirs.user_data_path("toolglass", appauthor=False)
    database_url: SecretStr | None = None
    password: SecretStr | None = None
    context_tokens: int | None = Field(default=None, ge=256)
    concurrency: int = Field(default=8, ge=1, le=64)
    tavily_key: SecretStr | None = Field(default=None, validation_alias="TAVILY_API_KEY")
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

    @property
    def is_hosted(self) -> bool:
        return self.password is not None


def load_settings() -> Settings:
    """Add the working folder's .env to the environment, where libraries find their own settings too, and read it."""
    if Path(".env").is_file():
        load_dotenv(stream=StringIO(decode(Path(".env").read_bytes())), interpolate=False)
    return Settings()
