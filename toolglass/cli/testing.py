"""`toolglass test`."""

import time
from collections.abc import Iterator
from pathlib import Path

import typer

from toolglass.cli.ask import time_zone
from toolglass.cli.output import SetupProgress, say
from toolglass.cli.setup import read_file, set_up
from toolglass.conversation.steps import to_json
from toolglass.encoders.entailment import DOWNLOAD_MEGABYTES
from toolglass.engine import Engine
from toolglass.exact_json import exact_json
from toolglass.models.model import identity
from toolglass.refusal import Refusal
from toolglass.storage.store import COMMAND_LINE_VISITOR
from toolglass.testing.marking import unknown_tools
from toolglass.testing.question_sheets import read_sheets
from toolglass.testing.scorecard import STANDINGS, Result, Scorecard
from toolglass.testing.scoring import Options, runs_of
from toolglass.testing.sets import QuestionSet, digest
from toolglass.text import counted, shorten, well_formed

POLL_SECONDS = 0.2


def run_tests(
    engine: Engine,
    path: Path,
    agent_name: str | None,
    files: list[Path],
    repeats: int,
    judge: str | None,
    as_json: bool,
) -> bool:
    """Print each question's result in the file's order, and say whether all passed."""
    if judge not in (None, "builtin"):
        raise Refusal("--judge can only be builtin. Without it, the agent's own model marks what code can't.")
    name, data = well_formed(path.name), read_file(path)
    try:
        read = read_sheets(engine.files.read(name, data).result())
    except Refusal as refusal:
        raise Refusal(f"“{shorten(name, 60)}” can't be used. {refusal}") from None
    store = engine.store(COMMAND_LINE_VISITOR)
    setup = set_up(engine, engine.roster(store), agent_name, files)
    agent, definition = setup.agent, setup.agent.definition()
    for note in filter(None, [*read.notes, unknown_tools(read.tests, definition)]):
        say(note, err=True)
    if (
        judge or engine.models.choice(store, agent.model).source == "builtin"
    ) and engine.opinions.entailment.needs_download:
        say(
            f"If code can't mark an answer, a small model is downloaded for that ({DOWNLOAD_MEGABYTES} MB), once.",
            err=True,
        )
    tests = tuple(test.model_copy(update={"attachments": tuple(setup.attachments)}) for test in read.tests)
    options = Options(repeats, has_small_judge=judge == "builtin", timezone=time_zone())
    # An agent from a file gets a new id each time.
    same_agent = to_json(definition.model_copy(update={"name": ""}).dump())
    model = identity(engine.models.model(store, agent.model))
    work = digest([same_agent, model, repr(options), [test.dump() for test in tests]])
    earlier = [Scorecard(store, each) for each in runs_of(store, work)[:1]]
    if earlier and (counts := earlier[0].counts)["done"] and counts["queued"] + counts["waiting"]:
        say(f"Going on from the last run, which finished {counted(counts['done'], 'question')}.", err=True)
        engine.scoring.go_on(scorecard := earlier[0])
    else:
        scorecard = engine.scoring.start(store, agent, QuestionSet(id=work, title=name, tests=tests), options)
    for result in _finished_in_order(engine, scorecard):
        _print(scorecard, result, as_json)
    for line in filter(None, [f"{scorecard.headline}.", *scorecard.findings, scorecard.markers, scorecard.problem]):
        say(line, err=True)
    return all(result.standing == "right" for result in scorecard.results)


def _finished_in_order(engine: Engine, scorecard: Scorecard) -> Iterator[Result]:
    setup = SetupProgress(engine)
    for place in range(len(scorecard.results)):
        try:
            while any(attempt.status == "queued" for attempt in scorecard.results[place].attempts):
                if engine.scoring.find(scorecard) is None:
                    engine.jobs.resume(scorecard.stored)
                time.sleep(POLL_SECONDS)
                setup.show()
                scorecard.refresh()
        except KeyboardInterrupt:
            engine.scoring.stop(scorecard)
        yield scorecard.results[place]


def _print(scorecard: Scorecard, result: Result, as_json: bool) -> None:
    reason = f"Couldn't run: {scorecard.problem or 'Stopped.'}" if result.standing == "pending" else result.reason
    if as_json:
        report = {"question": result.test.question, "answer": result.shown.outcome.answer}
        typer.echo(exact_json(report | {"passed": result.standing == "right", "reason": reason}))
    else:
        say(f"{STANDINGS[result.standing]}: {shorten(result.test.question, 100)}")
        if result.standing != "right":
            say(f"  {reason}")
