"""`toolglass test`."""

import time
from collections.abc import Iterator
from pathlib import Path

import typer

from toolglass.agent.agents import Agent
from toolglass.cli.input_files import read_file
from toolglass.cli.output import SetupProgress, say
from toolglass.cli.setup import set_up, time_zone
from toolglass.conversation.steps import to_json
from toolglass.encoders.entailment import DOWNLOAD_MEGABYTES
from toolglass.engine import Engine
from toolglass.exact_json import exact_json
from toolglass.models.model import identity
from toolglass.refusal import Refusal
from toolglass.storage.store import COMMAND_LINE_VISITOR, Store
from toolglass.testing.marking import unknown_tools
from toolglass.testing.question_sheets import read_sheets
from toolglass.testing.scorecard import STANDINGS, Result, Scorecard
from toolglass.testing.scoring import Options, runs_of
from toolglass.testing.sets import AgentTest, QuestionSet, digest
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
    agent = setup.agent
    for note in filter(None, [*read.notes, unknown_tools(read.tests, agent.definition())]):
        say(note, err=True)
    uses_small_judge = judge or engine.models.choice(store, agent.model).source == "builtin"
    if uses_small_judge and engine.opinions.entailment.needs_download:
        say(
            f"If code can't mark an answer, a small model is downloaded for that ({DOWNLOAD_MEGABYTES} MB), once.",
            err=True,
        )
    tests = tuple(test.model_copy(update={"attachments": tuple(setup.attachments)}) for test in read.tests)
    options = Options(repeats, has_small_judge=judge == "builtin", timezone=time_zone())
    scorecard = _start_or_resume(engine, store, agent, name, tests, options)
    for result in _finished_in_order(engine, scorecard):
        _print(scorecard, result, as_json)
    for line in filter(None, [f"{scorecard.headline}.", *scorecard.findings, scorecard.markers, scorecard.problem]):
        say(line, err=True)
    return all(result.standing == "right" for result in scorecard.results)


def _start_or_resume(
    engine: Engine, store: Store, agent: Agent, title: str, tests: tuple[AgentTest, ...], options: Options
) -> Scorecard:
    """Start a run, or resume the last one if the same command was interrupted."""
    # An agent from a file gets a new id each time.
    definition = to_json(agent.definition().model_copy(update={"name": ""}).dump())
    model = identity(engine.models.model(store, agent.model))
    fingerprint = digest([definition, model, repr(options), [test.dump() for test in tests]])
    last = next((Scorecard(store, each) for each in runs_of(store, fingerprint)), None)
    if last and (counts := last.counts)["done"] and counts["queued"] + counts["waiting"]:
        say(f"Going on from the last run, which finished {counted(counts['done'], 'question')}.", err=True)
        engine.scoring.go_on(last)
        return last
    return engine.scoring.start(store, agent, QuestionSet(id=fingerprint, title=title, tests=tests), options)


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
