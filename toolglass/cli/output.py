"""Printing to a terminal."""

import re
import sys
from dataclasses import dataclass

import typer

from toolglass.engine import Engine
from toolglass.text import well_formed

CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(text: str, err: bool = False) -> None:
    # A model's or a file's escape codes would otherwise drive the terminal.
    typer.echo(CONTROL_CHARACTERS.sub("", well_formed(text)), err=err)


@dataclass
class SetupProgress:
    """Prints the progress of the built-in model's download, a line for every 5%."""

    engine: Engine
    _shown: tuple[str, int] | None = None

    def show(self) -> None:
        progress = self.engine.models.builtin.process.progress
        if progress is None or (progress.stage == "loading" and not sys.stderr.isatty()):
            return
        if (now := (progress.stage, int((progress.share or 0) * 20))) != self._shown:
            self._shown = now
            say(progress.sentence + (f" ({progress.share:.0%})" if progress.share else ""), err=True)
