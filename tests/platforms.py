"""Checks that the pinned install is all wheels on each platform and Python that Toolglass supports.

It asks the package index, so `make test` and `make lock` run it as a step of its own, outside pytest.
"""

import subprocess
import sys
import tomllib
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from packaging.pylock import Pylock
from packaging.specifiers import SpecifierSet
from packaging.tags import compatible_tags, cpython_tags, mac_platforms
from packaging.utils import parse_wheel_filename
from uv import find_uv_bin

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
PYTHONS = list(SpecifierSet(PROJECT["requires-python"]).filter(f"3.{minor}" for minor in range(100)))
OLDEST_MACOS, OLDEST_GLIBC = (13, 0), 28


@dataclass(frozen=True)
class Platform:
    name: str
    system: str
    machine: str

    def markers(self, python):
        """Return the values that a requirement's marker is compared with on this platform."""
        return {
            "os_name": "nt" if self.system == "Windows" else "posix",
            "sys_platform": "win32" if self.system == "Windows" else self.system.lower(),
            "platform_system": self.system,
            "platform_machine": self.machine,
            "python_version": python,
            "python_full_version": f"{python}.9",
        }

    def wheel_tags(self, python):
        if self.system == "Darwin":
            platforms = list(mac_platforms(OLDEST_MACOS, self.machine))
        elif self.system == "Linux":
            kinds = [*(f"_2_{minor}" for minor in range(OLDEST_GLIBC, 4, -1)), "2014", "2010", "1"]
            platforms = [f"manylinux{kind}_{self.machine}" for kind in kinds]
        else:
            platforms = [f"win_{self.machine.lower()}"]
        version, name = tuple(map(int, python.split("."))), "cp" + python.replace(".", "")
        return [*cpython_tags(version, [name], platforms), *compatible_tags(version, name, platforms)]


PLATFORMS = (
    Platform("Intel Macs", "Darwin", "x86_64"),
    Platform("Apple silicon", "Darwin", "arm64"),
    Platform("Windows x64", "Windows", "AMD64"),
    Platform("Linux x64", "Linux", "x86_64"),
    Platform("Linux ARM64", "Linux", "aarch64"),
)


def resolve(pins):
    """Ask the index for the files of every package that the pins and pyproject.toml need between them."""
    options = ["--quiet", "--universal", "--python-version", PYTHONS[0], "--format", "pylock.toml"]
    command = [find_uv_bin(), "pip", "compile", *options, pins, ROOT / "pyproject.toml"]
    return Pylock.from_dict(tomllib.loads(subprocess.check_output(command, encoding="utf-8")))


def find_problems(lock, pinned):
    """Yield a sentence for each package that isn't among the `pinned` names and versions, or lacks a wheel."""
    for package in lock.packages:
        if f"{package.name}=={package.version}" not in pinned:
            yield f"{package.name} {package.version} is needed but not pinned. Run make lock."
    for platform, python in product(PLATFORMS, PYTHONS):
        markers, tags = platform.markers(python), set(platform.wheel_tags(python))
        for package in lock.packages:
            if package.marker and not package.marker.evaluate(markers):
                continue
            if not any(tags & parse_wheel_filename(wheel.filename)[3] for wheel in package.wheels or ()):
                yield f"{package.name} {package.version} has no wheel for {platform.name} with Python {python}."


def main():
    pins = ROOT / "requirements.txt"
    if problems := list(find_problems(resolve(pins), pins.read_text("utf-8").split())):
        sys.exit("\n".join(problems))
    print(f"Every pinned package has wheels for {len(PLATFORMS)} platforms and Python {PYTHONS[0]} to {PYTHONS[-1]}.")


if __name__ == "__main__":
    main()
