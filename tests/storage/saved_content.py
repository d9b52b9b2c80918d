"""What visitors have saved, read through the engine into plain data that two versions can be compared by."""

import hashlib
import json

from tests.support import results, try_tool
from toolglass.conversation.log import Log
from toolglass.conversation.requests import rebuild
from toolglass.conversation.timeline import CallEntry, timeline
from toolglass.extraction.batch import Batch
from toolglass.extraction.saved_forms import all_forms
from toolglass.storage.remarks import Remarks
from toolglass.storage.visitor_items import VisitorItems
from toolglass.tools.artifacts import media_of, table_of
from toolglass.tools.kits.facts import saved_facts
from toolglass.tools.kits.files import saved_files
from toolglass.tools.kits.orders import tables
from toolglass.tools.kits.outbox import outbox

KINDS = ("playground", "chat", "imported", "aside", "suggestion", "record")


def plain(value):
    return json.loads(json.dumps(value, default=str))


def fields(thing, names):
    """The named attributes that hold something."""
    return {name: value for name in names.split() if (value := getattr(thing, name))}


def digest(data):
    return hashlib.sha256(data).hexdigest()


def conversations(store):
    listings = [each for kind in KINDS for each in store.recent(kind, 100)]
    return {
        each.id: fields(each, "kind title parent parent_seq")
        | {"turns": transcript(Log.open(store, each.id)), "asides": [aside.id for aside in store.asides(each.id)]}
        for each in listings
    }


def transcript(log):
    return plain([_turn(log, turn) for turn in log.turns])


def _turn(log, turn):
    calls = [entry for entry in timeline(log, turn, is_live=False) if isinstance(entry, CallEntry)]
    return fields(turn.question, "text timezone at") | {
        "attachments": [fields(each, "name text warnings") for each in turn.question.attachments],
        "status": turn.status,
        "answer": turn.answer,
        "steps": [_step(log, step) for step in turn.steps.values()],
        "calls": [_call(log, turn, entry) for entry in calls],
    }


def _step(log, step):
    if step.kind == "model_call":
        kept = "model status text reasoning input_tokens output_tokens dollars forgotten_turns summarises within"
        return fields(step, f"kind {kept}") | {"requests": [digest(rebuild(log, each)) for each in step.requests]}
    kept = {
        "approval_asked": "sentence",
        "decision": "is_approved arguments reason",
        "what_if": "change arguments",
        "form_check": "values problem",
        "halt": "status message",
    }
    return " ".join(map(str, fields(step, f"kind {kept.get(step.kind, '')}").values()))


def _call(log, turn, entry):
    call = {"name": entry.call.name, "arguments": entry.arguments, "is_waiting": entry.call in turn.waiting_calls}
    if result := entry.result:
        artifact = result.artifact and log.blob(result.artifact)
        table = table_of(artifact)
        call |= fields(result, "status content") | {"rows": table and table.rows, "media": media_of(artifact)}
    return call


def remarks(store):
    logs = [Log.open(store, each.id) for each in store.recent("playground", 100)]
    return {
        f"{log.id} {turn.seq}": [fields(each, "text verdict step name link at") for each in said]
        for log in logs
        for turn in log.turns
        if (said := Remarks(store).about(log.id, turn.seq))
    }


def batches(store):
    return {each.id: batch(Batch.open(store, each.id)) for each in store.recent("extract", 100)}


def batch(batch):
    records = [_record(batch, each) for each in batch.records.values()]
    return {"title": batch.listing.title, "form": form(batch.form), "to_check": batch.to_check, "records": records}


def _record(batch, record):
    origin, findings = record.origin, record.outcome.findings
    return fields(record, "status log values") | {
        "origin": fields(origin, "file sheet row cells"),
        "original": origin.original and digest(batch.stored.original(origin.original)),
        "text": batch.stored.text(record.number),
        "error": record.outcome.error,
        "found": {name: fields(each, "value standing options") for name, each in findings.items() if each.value},
        "flags": batch.flags(record),
        "corrections": record.review.corrections,
        "is_confirmed": record.review.confirmed is not None,
    }


def form(form):
    parts = fields(form, "name description duplicates style examples") | {"fields": list(map(_field, form.fields))}
    return plain(parts | {"sum": form.sum and fields(form.sum, "table column total factors added taken_off")})


def _field(field):
    parts = fields(field, "name description type required choices minimum maximum judged")
    return parts | ({"columns": list(map(_field, field.fields))} if field.fields else {})


def agent(agent):
    tools = {tool.name: fields(agent.use_of(tool), "asks_first is_answer") for tool in agent.tools}
    memory, limit = fields(agent.memory, "keeps exchanges"), agent.limits.model_calls
    parts = fields(agent, "title instructions examples model creativity")
    return plain(parts | {"tools": tools, "memory": memory, "step_limit": limit})


def custom_tools(engine, store):
    return plain({each.name: _design(each) for each in engine.toolbox(store).custom_tools.designs().values()})


def _design(design):
    parts = fields(design, "kind description")
    if design.kind == "sheet":
        columns = {each.name: each.kind for each in design.dataset.columns}
        layout = fields(design.layout, "header date_order decimal_mark left_out")
        return parts | {"file": design.file, "layout": layout, "columns": columns, "rows": design.dataset.rows}
    parts["inputs"] = [_field(each) | fields(each, "default") for each in design.inputs]
    if design.kind == "pretend":
        return parts | {"changes": design.changes, "replies": [[each.when, each.reply] for each in design.replies]}
    return parts | fields(design, "method address headers secret_header")


def sheet_answer(engine, store, tool, inputs):
    return plain(table_of(try_tool(engine, store, tool, **inputs)[1]).rows)


def brief(run):
    counts = len(run.tools), len(run.failed_tools)
    return [run.conversation, run.seq, run.agent, run.status, *counts, run.dollars, run.verdict, run.comments]


def outcome(turn):
    return [turn.status, turn.answer, *([each.status, each.content] for each in results(turn))]


def everything(engine, visitor):
    store = engine.store(visitor)
    roster, files = engine.roster(store), VisitorItems(store, "file")
    content = {
        "conversations": conversations(store),
        "remarks": remarks(store),
        "batches": batches(store),
        "forms": {key: form(each) for key, each in all_forms(store).items() if key in store.forms()},
        "agents": {key: agent(roster.find(key)) for key in roster.titles() if key.startswith("agent-")},
        "tools": custom_tools(engine, store),
        "files": {about["name"]: files.content(key).decode() for key, about in saved_files(store).items()},
        "orders": tables(store),
        "outbox": outbox(store),
        "facts": list(saved_facts(engine.facts, visitor).values()),
        "model": fields(engine.models.choice(store), "source address model has_key"),
        "preferences": {name: store.preference(name) for name in ("last form", "last extraction", "paces")},
    }
    return plain(content)
