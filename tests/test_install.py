"""The check of the pinned install, which `make test` runs against the package index, and the choice of a Python."""

import re
import subprocess
import sys

import pytest
from packaging.pylock import Pylock

from tests.platforms import PYTHONS, find_problems
from tests.support import ROOT

EVERYWHERE = ("macosx_13_0_universal2", "win_amd64", "manylinux_2_28_x86_64", "manylinux2014_aarch64")


def problems_with(platforms, python="cp311-abi3", pinned=("sample==1",), **package):
    wheels = [{"path": f"sample-1-{python}-{each}.whl", "hashes": {"sha256": "0"}} for each in platforms]
    packages = [{"name": "sample", "version": "1", "wheels": wheels, **package}]
    lock = Pylock.from_dict({"lock-version": "1.0", "created-by": "test", "packages": packages})
    return list(find_problems(lock, pinned))


def test_a_wheel_for_a_later_macos_does_not_count():
    assert problems_with(EVERYWHERE) == []
    assert problems_with(["macosx_13_0_x86_64", "macosx_14_0_arm64", *EVERYWHERE[1:]]) == [
        f"sample 1 has no wheel for Apple silicon with Python {python}." for python in PYTHONS
    ]


def test_each_python_needs_a_wheel_unless_a_marker_leaves_it_out():
    assert "sample 1 has no wheel for Windows x64 with Python 3.14." in problems_with(EVERYWHERE, "cp311-cp311")
    assert problems_with(EVERYWHERE, "cp311-cp311", marker="python_full_version < '3.12'") == []


def test_a_package_that_is_needed_must_be_pinned():
    assert problems_with(EVERYWHERE, pinned=()) == ["sample 1 is needed but not pinned. Run make lock."]


@pytest.mark.parametrize("lock", ["requirements.txt", "tests/requirements.txt"])
def test_a_lock_file_holds_only_names_and_versions(lock):
    lines = (ROOT / lock).read_text().splitlines()
    assert [line for line in lines if not re.fullmatch(r"[\w-]+==[\w.]+( ; .+)?", line)] == []


def test_docker_and_the_uv_command_use_a_python_that_has_everything():
    for file, pattern in {"Dockerfile": r"FROM python:([\d.]+)", "README.md": r"--python ([\d.]+)"}.items():
        assert re.search(pattern, (ROOT / file).read_text("utf-8"))[1] in PYTHONS[:-1]


@pytest.mark.parametrize(("platform", "suitable"), [("linux", PYTHONS), ("darwin", PYTHONS[:-1])])
def test_make_keeps_only_a_python_that_has_everything(platform, suitable):
    check = re.search(r"PYTHON_SUITS := (.+)", (ROOT / "Makefile").read_text())[1]

    def suits(minor):
        code = f"import sys; sys.platform, sys.version_info = {platform!r}, (3, {minor}, 0); {check}"
        return subprocess.run([sys.executable, "-S", "-c", code]).returncode == 0

    assert [f"3.{minor}" for minor in range(9, 18) if suits(minor)] == suitable
