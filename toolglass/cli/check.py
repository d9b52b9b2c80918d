"""`toolglass check`."""

from pathlib import Path

import typer

from toolglass.cli.input_files import read_up_to
from toolglass.cli.output import say
from toolglass.cli.reports import call_reports, say_warnings, warning_reports
from toolglass.engine import Engine
from toolglass.exact_json import exact_json
from toolglass.refusal import Refusal
from toolglass.review.importers.files import MAX_MEGABYTES, read_file
from toolglass.review.story import Story
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.store import COMMAND_LINE_VISITOR
from toolglass.text import shorten


def check_files(engine: Engine, paths: list[Path], as_json: bool) -> bool:
    """Check every answer in the files. Say whether all were read, and none has a warning."""
    is_clean = True
    for path in paths:
        try:
            data = read_up_to(path, MAX_MEGABYTES * 10**6)
            conversations = read_file(engine.store(COMMAND_LINE_VISITOR), data, ConversationKind.IMPORTED)
        except Refusal as refusal:
            say(f"{path}: {refusal}", err=True)
            is_clean = False
            continue
        stories = [story for _, stories in conversations for story in stories]
        for note in dict.fromkeys(note for story in stories for note in story.import_notes):
            say(f"{path}: {note}", err=True)
        for story in stories:
            _report(path, story, as_json)
            is_clean = is_clean and not story.check.marks
    return is_clean


def _report(path: Path, story: Story, as_json: bool) -> None:
    turn = story.turn
    if as_json:
        report = {
            "source": str(path),
            "question": turn.question.text,
            "calls": call_reports(turn),
            "answer": turn.answer,
        }
        typer.echo(exact_json(report | {"warnings": warning_reports(story.check)}))
    else:
        say(f"{path}: “{shorten(turn.question.text, 60)}”: {story.finding}")
        say_warnings(story.check)
