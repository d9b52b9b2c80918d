"""Checks that the pinned install is all wheels on each platform and Python that Toolglass supports.

It asks the package index, so `make test` and `make lock` run it as a step of its own, outside pytest.
"""

import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

from packaging.specifiers import SpecifierSet
from uv import find_uv_bin

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PYTHONS = list(SpecifierSet(PROJECT["requires-python"]).filter(f"3.{minor}" for minor in range(100)))
UV = find_uv_bin()
OLDEST_MACOS = "13.0"
PLATFORMS = {
    "an Intel Mac": "x86_64-apple-darwin",
    "Apple silicon": "aarch64-apple-darwin",
    "Windows x64": "x86_64-pc-windows-msvc",
    "Linux x64": "x86_64-manylinux_2_28",
    "Linux ARM64": "aarch64-manylinux_2_28",
}


def find_problem(lock, platform, python):
    """Return why the lock file can't be installed from wheels there, or None if it can."""
    command = [UV, "pip", "compile", "--quiet", "--no-header", "--no-annotate", "--only-binary", ":all:"]
    result = subprocess.run(
        [*command, "--python-platform", PLATFORMS[platform], "--python-version", python, lock, ROOT / "pyproject.toml"],
        env={**os.environ, "MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS},
        capture_output=True,
        text=True,
    )
    if result.returncode:
        return f"On {platform} with Python {python}:\n{result.stderr}"
    if unpinned := set(result.stdout.split()) - set(lock.read_text().split()):
        return f"On {platform} with Python {python}, these aren't pinned: {', '.join(sorted(unpinned))}. Run make lock."
    return None


def main():
    lock = Path(sys.argv[1]) if sys.argv[1:] else ROOT / "requirements.txt"
    with ThreadPoolExecutor(4) as pool:
        problems = list(filter(None, pool.map(lambda place: find_problem(lock, *place), product(PLATFORMS, PYTHONS))))
    if problems:
        sys.exit("\n".join(problems))
    print(f"Every pinned package has a wheel for {', '.join(PLATFORMS)}, on Python {PYTHONS[0]} to {PYTHONS[-1]}.")


if __name__ == "__main__":
    main()
