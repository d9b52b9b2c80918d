"""Fetching the built-in model. It can be killed at any point: the next try carries on, and no half file is used."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import httpx2
from filelock import FileLock
from huggingface_hub import HfApi, RepoFile, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, OfflineModeIsEnabled
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from toolglass.models.builtin.convert import convert, is_convertible
from toolglass.models.builtin.source import ModelSource
from toolglass.refusal import Refusal

Report = Callable[[str, float, float], None]
"""Called with a stage, how much of it is done, and how much there is."""

DESCRIPTIONS = ("config.json", "tokenizer.json")
PREFERRED_SIZES = ("q4_k_m", "q4_0", "q8_0")
CONVERTED_SHARE = 0.35


def fetch(source: ModelSource, report: Report) -> None:
    """Download the model, and convert it if needed, unless `source.path` already exists."""
    if not source.needs_download or source.repository is None:
        return
    try:
        source.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(source.path.with_suffix(".lock")):
            if source.needs_download:
                _Download(source, source.repository, report).run()
    except (HfHubHTTPError, httpx2.HTTPStatusError) as error:
        raise _refused(source.repository, error.response.status_code) from error
    except HFValidationError as error:
        raise _refused(source.repository, 404) from error
    except (httpx2.HTTPError, OfflineModeIsEnabled) as error:
        raise Refusal(
            "The built-in model couldn't be downloaded from huggingface.co. "
            "Check the internet connection and try again: the download carries on where it stopped."
        ) from error
    except OSError as error:
        raise Refusal(f"The built-in model couldn't be saved in {source.path.parent}: {error.strerror}.") from error


def _refused(repository: str, status: int) -> Refusal:
    if status in (401, 403, 404):
        return Refusal(f"The model hub has no public model “{repository}”. Name another in TOOLGLASS_BUILTIN_MODEL.")
    return Refusal(f"The model hub had a problem (status {status}). Try again in a moment.")


class _Download:
    def __init__(self, source: ModelSource, repository: str, report: Report) -> None:
        self.source, self.repository, self.report = source, repository, report
        self.parts = source.path.with_suffix(".parts")

    def run(self) -> None:
        listed = HfApi().list_repo_tree(self.repository, recursive=self.source.file is not None)
        files = {file.path: file for file in listed if isinstance(file, RepoFile)}
        self.parts.mkdir(exist_ok=True)
        if ready := self._choose_gguf(files):
            [finished] = self._get([ready], spare=0)
        else:
            finished = self._convert(files)
        finished.replace(self.source.path)
        shutil.rmtree(self.parts, ignore_errors=True)

    def _choose_gguf(self, files: dict[str, RepoFile]) -> RepoFile | None:
        if self.source.file:
            if self.source.file not in files:
                raise Refusal(f"“{self.repository}” has no file {self.source.file}. Check TOOLGLASS_BUILTIN_MODEL.")
            return files[self.source.file]
        # Vision projectors and files split into parts don't run by themselves.
        names = [name for name in files if name.endswith(".gguf") and "mmproj" not in name and "-of-" not in name]
        preferred = [name for size in PREFERRED_SIZES for name in names if size in name.lower()]
        return files[(preferred or names)[0]] if names else None

    def _convert(self, files: dict[str, RepoFile]) -> Path:
        weights = [file for name, file in files.items() if name.endswith(".safetensors")]
        unusable = Refusal(
            f"“{self.repository}” holds no GGUF file and is not a SmolLM instruct model. "
            "Name a GGUF repository or file in TOOLGLASS_BUILTIN_MODEL."
        )
        if not weights or not all(name in files for name in DESCRIPTIONS):
            raise unusable
        for name in DESCRIPTIONS:
            for _ in self._resume(files[name]):
                pass
        config, tokenizer = (json.loads(self._part(files[name]).read_bytes()) for name in DESCRIPTIONS)
        if not is_convertible(config, tokenizer):
            raise unusable
        paths = self._get(weights, spare=CONVERTED_SHARE)
        target = self.parts / "converted"
        convert(paths, config, tokenizer, target, lambda share: self.report("converting", share, 1))
        return target

    def _get(self, files: list[RepoFile], spare: float) -> list[Path]:
        total = sum(file.size for file in files)
        done = sum(self._saved(file) for file in files)
        needed = total * (1 + spare) - done
        if needed > shutil.disk_usage(self.parts).free:
            raise Refusal(
                f"Setting up the built-in model needs {needed / 1e9:.1f} GB of free space in {self.parts.parent}. "
                "Free some, or connect another model in Settings."
            )
        self.report("downloading", done, total)
        for file in files:
            for _ in self._resume(file):
                self.report("downloading", sum(map(self._saved, files)), total)
        return [self._part(file) for file in files]

    def _resume(self, file: RepoFile) -> Iterator[None]:
        # huggingface_hub's own download throws an interrupted file away.
        part = self._part(file)
        if (saved := self._saved(file)) < file.size:
            headers = build_hf_headers() | ({"Range": f"bytes={saved}-"} if saved else {})
            url = hf_hub_url(self.repository, file.path)
            with httpx2.stream("GET", url, headers=headers, follow_redirects=True, timeout=120) as response:
                response.raise_for_status()
                with part.open("ab" if response.status_code == 206 else "wb") as output:
                    for chunk in response.iter_bytes(1 << 20):
                        output.write(chunk)
                        yield
        if self._saved(file) != file.size or (file.lfs and _sha256(part) != file.lfs.sha256):
            part.unlink()
            raise Refusal("The built-in model's download arrived damaged, and was thrown away. Try again.")

    def _part(self, file: RepoFile) -> Path:
        # Named by content, so that a part of an older upload is never continued.
        return self.parts / hashlib.sha256(file.blob_id.encode()).hexdigest()[:16]

    def _saved(self, file: RepoFile) -> int:
        return self._part(file).stat().st_size if self._part(file).exists() else 0


def _sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
