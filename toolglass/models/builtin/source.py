"""Where the built-in model comes from, and where its file is kept."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import platformdirs

DEFAULT_REPOSITORY = "HuggingFaceTB/SmolLM3-3B"
DEFAULT_DOWNLOAD_BYTES = 6_167_445_000
HUB_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:/(.+\.gguf))?")


def cache_folder() -> Path:
    return platformdirs.user_cache_path("toolglass", appauthor=False)


@dataclass(frozen=True)
class ModelSource:
    """A GGUF file on this computer, or a hub repository (and perhaps one file in it) to make one from."""

    name: str
    path: Path
    repository: str | None = None
    file: str | None = None

    @classmethod
    def named(cls, setting: str | None) -> Self:
        setting = setting or DEFAULT_REPOSITORY
        path = Path(setting).expanduser()
        name = path.name.removesuffix(".gguf")
        on_hub = HUB_NAME.fullmatch(setting)
        if on_hub is None or path.is_file() or on_hub[1].endswith(".gguf"):
            return cls(name, path.absolute())
        return cls(name, cache_folder() / "models" / f"{setting.replace('/', '--')}.gguf", on_hub[1], on_hub[2])

    @property
    def needs_download(self) -> bool:
        return self.repository is not None and not self.path.is_file()

    @property
    def download_bytes(self) -> int | None:
        """The size of the download. Without asking the hub, it is known only for the default model."""
        return DEFAULT_DOWNLOAD_BYTES if self.repository == DEFAULT_REPOSITORY else None
