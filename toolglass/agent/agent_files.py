"""Exporting and importing an agent with its own tools, and its files if wanted. Never with secrets."""

import json
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from toolglass.agent.agents import Agent
from toolglass.agent.blueprint import MAX_TOOLS, Blueprint
from toolglass.agent.packed_files import PackedDocument, PackedWorkbook, packed_workbooks
from toolglass.agent.roster import Roster
from toolglass.conversation.definition import Use
from toolglass.documents.document import MAX_FILE_BYTES, MAX_FILE_MEGABYTES
from toolglass.exact_json import json_problem, parse_object
from toolglass.knowledge.library import MAX_DOCUMENTS, Library
from toolglass.refusal import Refusal, first_problem
from toolglass.text import decode, shorten
from toolglass.tools.custom.custom_tools import ID_PREFIX, AnyDesign
from toolglass.tools.custom.openapi.design import OperationDesign
from toolglass.tools.custom.pretend import PretendDesign
from toolglass.tools.custom.sheet import SheetDesign
from toolglass.tools.custom.web_api import WebApiDesign


class AgentFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: Literal[1]
    agent: Blueprint
    pretend_tools: dict[str, PretendDesign] = Field(default={}, max_length=MAX_TOOLS)
    web_api_tools: dict[str, WebApiDesign] = Field(default={}, max_length=MAX_TOOLS)
    operations: dict[str, OperationDesign] = Field(default={}, max_length=MAX_TOOLS)
    sheets: dict[str, str] = Field(default={}, max_length=MAX_TOOLS)
    """The name of each sheet, by its tool's id."""
    documents: dict[str, PackedDocument] = Field(default={}, max_length=MAX_DOCUMENTS)
    workbooks: list[PackedWorkbook] = Field(default=[], max_length=MAX_TOOLS)


def export_agent(roster: Roster, agent: Agent, *, with_files: bool = False) -> bytes:
    blueprint, library = Blueprint.of(agent), Library(roster.toolbox.custom_tools.store)
    used = {key: each for key, each in roster.toolbox.custom_tools.designs().items() if key in blueprint.tools}
    sheets = {key: each for key, each in used.items() if isinstance(each, SheetDesign)}
    workbooks = packed_workbooks(roster.toolbox, blueprint.tools) if with_files else []
    if with_files:
        # The packed sheets no longer have the hidden columns.
        uses = {key: replace(use, hidden_columns=()) if key in sheets else use for key, use in blueprint.tools.items()}
        blueprint = blueprint.model_copy(update={"tools": uses})
    file = AgentFile(
        version=1,
        agent=blueprint,
        pretend_tools={key: each for key, each in used.items() if isinstance(each, PretendDesign)},
        web_api_tools={key: each for key, each in used.items() if isinstance(each, WebApiDesign)},
        operations={key: each for key, each in used.items() if isinstance(each, OperationDesign)},
        sheets={key: each.name for key, each in sheets.items()},
        documents={
            each.id: PackedDocument.of(library, each, with_text=with_files)
            for each in agent.documents
            if not each.is_sample
        },
        workbooks=workbooks,
    )
    data = json.dumps(file.model_dump(mode="json", exclude_none=True), indent=2, ensure_ascii=False).encode()
    if len(data) > MAX_FILE_BYTES:
        raise Refusal(
            f"With its files this agent is over {MAX_FILE_MEGABYTES} MB, too large to import. Export it without them."
        )
    return data


def import_agent(roster: Roster, data: bytes) -> tuple[str, list[str]]:
    """Save the agent in a file, and return its id and notes for the visitor.

    The file is untrusted, so tools that change something or call a web API ask first.
    """
    file, custom_tools = _read(data), roster.toolbox.custom_tools
    existing = custom_tools.designs()
    ids = {key: key for key in file.agent.tools if not key.startswith(ID_PREFIX)}
    own_sheets = {each.name: key for key, each in existing.items() if isinstance(each, SheetDesign)}
    ids |= {key: own_sheets[name] for key, name in file.sheets.items() if name in own_sheets}
    library, notes = Library(custom_tools.store), list[str]()
    had_documents = library.all().keys()
    try:
        for workbook in file.workbooks:
            ids |= workbook.unpack(roster.toolbox)
        documents = _unpack_documents(file, library, notes)
        designs: dict[str, AnyDesign] = {**file.pretend_tools, **file.web_api_tools, **file.operations}
        for key, design in ((key, each) for key, each in designs.items() if key in file.agent.tools):
            tool_id = next((own for own in custom_tools.copies_of(design) if own not in ids.values()), None)
            if tool_id is None:
                tool_id = custom_tools.save(design.model_copy(update={"name": custom_tools.free_name(design.name)}))
            ids[key] = tool_id
        uses: dict[str, Use] = {}
        for key, use in file.agent.tools.items():
            if not (found := roster.toolbox.find([ids[key]] if key in ids else [])):
                name = (
                    f"sheet “{shorten(file.sheets[key], 64)}”" if key in file.sheets else f"tool “{shorten(key, 64)}”"
                )
                notes.append(f"The {name} isn't here, so the agent is without it.")
                continue
            [tool] = found
            is_web_api = key in designs and tool.is_outside
            uses[tool.id] = replace(use, asks_first=use.asks_first or tool.changes or is_web_api)
            if uses[tool.id] != use:
                notes.append(f"“{tool.title}” now asks first.")
            if tool.needs == "secret" and not custom_tools.holds_secret(tool.id):
                notes.append(f"Enter the secret of “{tool.title}” on the Tools page.")
        changes: dict[str, Any] = {"name": roster.free_name(file.agent.name), "tools": uses, "documents": documents}
        return roster.save(file.agent.model_copy(update=changes)), notes
    except Refusal:
        for key in custom_tools.designs().keys() - existing.keys():
            custom_tools.delete(key)
        library.delete(*library.all().keys() - had_documents)
        raise


def _unpack_documents(file: AgentFile, library: Library, notes: list[str]) -> tuple[str, ...]:
    """Save the agent's documents and return their ids, adding a note for each that is missing."""
    ids = [each.id for each in library.find(file.agent.documents) if each.is_sample]
    for packed in (each for key, each in file.documents.items() if key in file.agent.documents):
        if saved := packed.unpack(library):
            ids.append(saved.id)
        else:
            notes.append(f"The document “{shorten(packed.name, 64)}” isn't here, so the agent is without it.")
    return tuple(dict.fromkeys(ids))


def _read(data: bytes) -> AgentFile:
    if len(data) > MAX_FILE_BYTES:
        raise Refusal(
            f"This is not an agent. An agent is a JSON file of up to {MAX_FILE_MEGABYTES} MB, as Toolglass exports it."
        )
    try:
        return AgentFile.model_validate(parse_object(decode(data) or ""))
    except ValidationError as error:
        raise Refusal(f"This is not an agent that Toolglass can read: {first_problem(error)}.") from None
    except ValueError as error:
        raise Refusal(f"This is not an agent: {json_problem(error)}. Export it again.") from None
