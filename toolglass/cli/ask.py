"""`toolglass ask` and `toolglass decide`."""

from dataclasses import dataclass
from pathlib import Path

import typer

from toolglass.agent.approval import defaults_used
from toolglass.agent.presets import CHAT, SHOP
from toolglass.cli.output import SetupProgress, say
from toolglass.cli.reports import call_reports, say_warnings, warning_reports
from toolglass.cli.setup import set_up, time_zone
from toolglass.conversation.log import Log
from toolglass.conversation.steps import ApprovalAsked, Decision, Halt
from toolglass.conversation.timeline import CallEntry, timeline
from toolglass.conversation.turns import ANSWER_WAS_CUT, REQUEST_WAS_CUT, Turn
from toolglass.engine import Engine
from toolglass.exact_json import exact_json, parse_arguments
from toolglass.knowledge.found import passages_of
from toolglass.refusal import Refusal
from toolglass.review.check.checker import Checker
from toolglass.review.check.result import Check
from toolglass.runs.run import Run
from toolglass.storage.store import COMMAND_LINE_VISITOR
from toolglass.tools.artifacts import table_of

NOT_SAVED = "The run was interrupted, because a step couldn't be saved. Check the disk's free space and try again."


@dataclass(frozen=True)
class AskCommand:
    engine: Engine
    as_json: bool

    def ask(
        self, question: str, agent_name: str | None, conversation: str | None, files: list[Path], tools: list[str]
    ) -> bool:
        store, log = self.engine.store(COMMAND_LINE_VISITOR), self._open(conversation) if conversation else None
        roster = self.engine.roster(store)
        setup = set_up(
            self.engine, roster, agent_name, files, tools, roster.last_in(log) if log and log.turns else None
        )
        return self._report(self.engine.turns.ask(store, setup.agent, question, log, time_zone(), setup.attachments))

    def decide(self, conversation: str, is_approved: bool, reason: str, allows_tool: bool) -> bool:
        log = self._open(conversation)
        for call in log.turns[-1].waiting_calls[:1] if log.turns else []:
            decision = Decision(call=call.id, is_approved=is_approved, reason=reason, allows_tool=allows_tool)
            if run := self.engine.turns.decide(log, self.engine.roster(log.store).last_in(log), decision):
                return self._report(run)
        raise Refusal("No call is waiting in this conversation.")

    def _open(self, conversation: str) -> Log:
        log = Log.open(self.engine.store(COMMAND_LINE_VISITOR), conversation)
        if log is None or log.listing.kind not in (SHOP.kind, CHAT.kind):
            raise Refusal(f"There is no conversation “{conversation}”. Use an id that `toolglass ask` printed.")
        return log

    def _report(self, run: Run) -> bool:
        turn = self._wait(run)
        status, error = _outcome(turn)
        if turn.was_request_cut:
            say(REQUEST_WAS_CUT, err=True)
        check = Checker(run.log).check(turn)
        if self.as_json:
            report = {"conversation": run.log.id, "status": status, "answer": turn.answer, "error": error}
            typer.echo(exact_json(report | {"calls": call_reports(turn), "warnings": warning_reports(check)}))
            return status == "done"
        for entry in timeline(run.log, turn, is_live=False):
            if isinstance(entry, CallEntry):
                say(f"- {entry.line}", err=True)
                _explain_table(run.log, entry)
                _list_passages(run.log, entry)
        if turn.answer:
            say(turn.answer)
            say_warnings(check, err=True)
        if error:
            say(error, err=True)
        if status == "waiting":
            _explain_waiting(run.log, turn, check)
        else:
            say(f"To continue: toolglass ask --conversation {run.log.id} ...", err=True)
        return status == "done"

    def _wait(self, run: Run) -> Turn:
        setup = SetupProgress(self.engine)
        try:
            while not run.ended.wait(0.2):
                setup.show()
        except KeyboardInterrupt:
            self.engine.runner.stop(run.log)
        return run.log.turn


def _explain_table(log: Log, entry: CallEntry) -> None:
    """Say which rows a sheet's result used, and what is in doubt."""
    if entry.result and entry.result.artifact and (table := table_of(log.blob(entry.result.artifact))):
        for remark in table.remarks:
            say(f"  {remark}", err=True)


def _list_passages(log: Log, entry: CallEntry) -> None:
    if entry.result and entry.result.artifact and (found := passages_of(log.blob(entry.result.artifact))):
        for place in dict.fromkeys(passage.place for passage in found.passages):
            say(f"  {place}", err=True)


def _explain_waiting(log: Log, turn: Turn, check: Check) -> None:
    """Say what the first waiting call would do, why it asks, and how to decide on it."""
    call = turn.waiting_calls[0]
    asked, tool = turn.step_for(call, ApprovalAsked), log.agent_of(turn).tool(call.name)
    assert asked and tool
    arguments = parse_arguments(turn.arguments_of(call))
    inputs = exact_json(arguments | defaults_used(asked, arguments), keeps_letters=True)
    say(asked.reason, err=True)
    say(f"It would send this to {tool.sends_to}: {inputs}" if tool.sends_to else f"Its inputs: {inputs}", err=True)
    for origin in check.inputs_of(call.id):
        say(f"  {'!' if origin.standing == 'problem' else '-'} {origin.reason}", err=True)
    say(f"For the first waiting call: toolglass decide {log.id} --approve, or --decline", err=True)
    if not tool.changes:
        say("Add --allow to --approve to allow this tool for this conversation.", err=True)


def _outcome(turn: Turn) -> tuple[str, str | None]:
    """Return the status to report, and the error if there is one. A script mustn't take half an answer for a whole."""
    if turn.status == "done" and turn.answer and (reason := turn.model_calls[-1].finish_reason) in ANSWER_WAS_CUT:
        return "failed", ANSWER_WAS_CUT[reason]
    if turn.status in ("done", "waiting"):
        return turn.status, None
    last = turn.last
    return (last.status, last.message) if isinstance(last, Halt) else ("failed", NOT_SAVED)
