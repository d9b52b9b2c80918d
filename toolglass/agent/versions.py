"""The saved versions of a visitor's agents."""

import time
from dataclasses import dataclass
from typing import Any

from toolglass.agent.blueprint import Blueprint
from toolglass.storage.store import Store
from toolglass.storage.visitor_items import VisitorItems

KEPT_VERSIONS = 100


@dataclass(frozen=True)
class Version:
    number: int
    at: float
    blueprint: Blueprint


@dataclass(frozen=True)
class Versions:
    store: Store

    def of(self, agent_id: str) -> list[Version]:
        """Return an agent's versions, oldest first."""
        saved = self._items.get(agent_id) or []
        return [Version(each["number"], each["at"], Blueprint.model_validate(each["blueprint"])) for each in saved]

    def add(self, agent_id: str, blueprint: Blueprint) -> int:
        """Keep a blueprint as the next version, unless it is the same as the last, and return its number."""
        parts = blueprint.model_dump(mode="json")

        def append(saved: list[dict[str, Any]]) -> int:
            if not saved or saved[-1]["blueprint"] != parts:
                saved.append({"number": saved[-1]["number"] + 1 if saved else 1, "at": time.time(), "blueprint": parts})
                del saved[:-KEPT_VERSIONS]
            return int(saved[-1]["number"])

        self.store.reserve(len(blueprint.model_dump_json()))
        return self._items.change(agent_id, [], append)

    def delete(self, agent_id: str) -> None:
        self._items.delete(agent_id)

    @property
    def _items(self) -> VisitorItems:
        return VisitorItems(self.store, "versions")
