"""Saving, listing and deleting one visitor's own tools."""

import hashlib
import json
import secrets
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePath
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from toolglass.refusal import Refusal, first_problem
from toolglass.sheets.dataset import Layout
from toolglass.storage.store import Store
from toolglass.storage.visitor_items import VisitorItems
from toolglass.text import counted, shorten, well_formed
from toolglass.tools.caller import ToolServices
from toolglass.tools.custom.openapi.design import OperationDesign
from toolglass.tools.custom.pretend import PretendDesign
from toolglass.tools.custom.sheet import SheetDesign, without_rows
from toolglass.tools.custom.sheet_tool import usual_description
from toolglass.tools.custom.web_api import WebApiDesign
from toolglass.tools.names import key_of
from toolglass.tools.tool import Tool

MAX_CUSTOM_TOOLS = 50
ID_PREFIX = "made-"
AnyDesign = SheetDesign | PretendDesign | WebApiDesign | OperationDesign
_DESIGN: TypeAdapter[AnyDesign] = TypeAdapter(Annotated[AnyDesign, Field(discriminator="kind")])


def checked_design(parts: Any) -> AnyDesign:
    try:
        return _DESIGN.validate_python(parts)
    except ValidationError as error:
        raise Refusal(f"This tool can't be saved: {first_problem(error)}.") from None


def checked_secret(secret: str) -> str:
    secret = secret.strip()
    if not (secret.isascii() and secret.isprintable() and len(secret) <= 8000):
        raise Refusal("The secret holds an unusual character, or is too long. Copy it again.")
    return secret


class BuiltTools:
    """A cache of the tools built from designs. The same design gives the same object, and so the same graph."""

    def __init__(self) -> None:
        self.get = lru_cache(maxsize=256)(self._build)

    def clear(self) -> None:
        self.get.cache_clear()

    def _build(self, store: Store, custom_id: str, payload: str) -> Tool:
        design = _DESIGN.validate_python(json.loads(payload))
        return design.tool(custom_id, store) if isinstance(design, SheetDesign) else design.tool(custom_id)


@dataclass(frozen=True)
class CustomTools:
    store: Store
    services: ToolServices
    built: BuiltTools
    reserved_names: frozenset[str]

    def designs(self) -> dict[str, AnyDesign]:
        return {key: _DESIGN.validate_python(payload) for key, payload in self._items.all().items()}

    def tools(self) -> list[Tool]:
        return [self.built.get(self.store, key, json.dumps(payload)) for key, payload in self._items.all().items()]

    def save(self, design: AnyDesign, custom_id: str | None = None, secret: str = "", rows: bytes | None = None) -> str:
        if problem := design.problem():
            raise Refusal(f"This tool can't be saved: {problem}.")
        others = {key: other for key, other in self.designs().items() if key != custom_id}
        if design.function_name.casefold() in self._taken(others):
            raise Refusal(f"There already is a tool named “{design.name}”. Give this one another name.")
        if len(others) >= MAX_CUSTOM_TOOLS:
            raise Refusal(f"You have {MAX_CUSTOM_TOOLS} tools of your own, which is the limit. Delete one first.")
        secret = checked_secret(secret)
        if secret and not (isinstance(design, WebApiDesign) and design.has_secret):
            raise Refusal("Name the header that the secret goes in, or write {secret} in the address.")
        custom_id = custom_id or f"{ID_PREFIX}{secrets.token_hex(8)}"
        self._items.put(custom_id, design.model_dump(mode="json"), rows)
        if secret and isinstance(design, WebApiDesign):
            self.services.secrets[self.store.visitor, custom_id, design.origin] = secret
        return custom_id

    def holds_secret(self, custom_id: str) -> bool:
        payload = self._items.get(custom_id)
        design = payload and _DESIGN.validate_python(payload)
        if isinstance(design, OperationDesign):
            return design.secrets(self.services, self.store.visitor) is not None
        return (
            isinstance(design, WebApiDesign) and (self.store.visitor, custom_id, design.origin) in self.services.secrets
        )

    def free_name(self, wanted: str) -> str:
        taken = self._taken(self.designs())
        return next(name for name in _numbered(wanted, len(taken) + 1) if key_of(name).casefold() not in taken)

    def copies_of(self, design: AnyDesign) -> list[str]:
        """Return the ids of the tools with this design, under its own name or one that `free_name` made from it."""
        by_name = {each.name: (key, each) for key, each in self.designs().items()}
        names = dict.fromkeys([design.name, *_numbered(design.name, len(self.reserved_names) + MAX_CUSTOM_TOOLS)])
        named = (by_name[name] for name in names if name in by_name)
        return [key for key, each in named if each == design.model_copy(update={"name": each.name})]

    async def add_workbook(self, file: str, data: bytes) -> list[str]:
        """Add a tool for each table of a file, and return their ids. The same file again returns the same ids."""
        workbook = hashlib.sha256(data).hexdigest()
        known = self.sheets_of(workbook)
        # An earlier release may have missed some of its tables.
        if known and not any(each.is_outdated or each.first_version for each in known.values()):
            return list(known)
        datasets = await self.services.reader.read_datasets(file, data, {}, self.store.visitor)
        file = shorten(well_formed(file), 120)
        is_one_sheet = len({each.sheet for each in datasets}) == 1
        datasets = [each for each in datasets if all(each.key != other.dataset.key for other in known.values())]
        if len(datasets) > (room := MAX_CUSTOM_TOOLS - len(self.designs())):
            raise Refusal(
                f"This file needs {counted(len(datasets), 'tool')}, one for each table, and the limit of "
                f"{MAX_CUSTOM_TOOLS} tools of your own leaves room for {room}. Delete some first."
            )
        self.store.reserve(len(data) + sum(len(each.parquet) for each in datasets))
        made = list(known)
        for dataset in datasets:
            parts = [
                PurePath(file).stem,
                "" if is_one_sheet else dataset.sheet,
                shorten(dataset.title, 40) if dataset.tables > 1 else "",
            ]
            name = self.free_name(" ".join(filter(None, parts)))
            about = usual_description(name, dataset)
            design = SheetDesign(
                name=name, description=about, file=file, workbook=workbook, dataset=without_rows(dataset)
            )
            made.append(self.save(design, rows=dataset.parquet))
        VisitorItems(self.store, "workbook").put(workbook, {"file": file}, data)
        return made

    def sheets_of(self, workbook: str) -> dict[str, SheetDesign]:
        designs = self.designs().items()
        return {key: each for key, each in designs if isinstance(each, SheetDesign) and each.workbook == workbook}

    def by_workbook(self, ids: Collection[str]) -> list[dict[str, SheetDesign]]:
        """Return the sheets among these tools, grouped by their files."""
        groups: dict[str, dict[str, SheetDesign]] = {}
        for key, design in self.designs().items():
            if key in ids and isinstance(design, SheetDesign):
                groups.setdefault(design.workbook, {})[key] = design
        return list(groups.values())

    async def lay_out(self, custom_id: str, layout: Layout | None) -> None:
        """Read a tool's sheet again, with another layout if one is given."""
        await self._sheet(custom_id).read_again(self.store, self.services.reader, custom_id, layout)

    async def take_reading(self, custom_id: str, change: dict[str, Any]) -> None:
        """Settle a doubt about a sheet the other way, keeping every earlier correction."""
        await self.lay_out(custom_id, self._sheet(custom_id).layout.changed(change))

    def _sheet(self, custom_id: str) -> SheetDesign:
        if not isinstance(design := self.designs().get(custom_id), SheetDesign):
            raise Refusal("That sheet was deleted.")
        return design

    def delete(self, *custom_ids: str) -> None:
        self._items.delete(*custom_ids)
        designs = self.designs()
        used = {each.workbook for each in designs.values() if isinstance(each, SheetDesign)}
        workbooks = VisitorItems(self.store, "workbook")
        workbooks.delete(*workbooks.all().keys() - used)
        operations = (each for each in designs.values() if isinstance(each, OperationDesign))
        self.forget({*designs, *(each.secret_name(one) for each in operations for one in each.credentials.values())})

    def forget(self, kept: Collection[str] = ()) -> None:
        """Drop what memory holds of the visitor's tools, except the secrets with these names."""
        self.built.clear()
        for visitor, name, origin in list(self.services.secrets):
            if visitor == self.store.visitor and name not in kept:
                del self.services.secrets[visitor, name, origin]

    @property
    def _items(self) -> VisitorItems:
        return VisitorItems(self.store, "tool")

    def _taken(self, designs: dict[str, AnyDesign]) -> set[str]:
        return {name.casefold() for name in (*self.reserved_names, *(each.function_name for each in designs.values()))}


def _numbered(wanted: str, count: int) -> list[str]:
    wanted = shorten(well_formed(wanted), 52) or "Sheet"
    return [wanted, *(f"{wanted} {number}" for number in range(2, count + 1))]
