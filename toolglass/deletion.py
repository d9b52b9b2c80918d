"""Deleting a visitor's data, from the database and from memory, when they ask or when it is old."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy.exc import SQLAlchemyError

from toolglass.agent.turns import Turns
from toolglass.knowledge.search import DocumentSearch
from toolglass.models.choice import Models
from toolglass.storage.agent_links import links_of
from toolglass.storage.database import Database
from toolglass.storage.purge import finish_purges
from toolglass.storage.retention import delete_older_than
from toolglass.storage.store import Store
from toolglass.tools.custom.custom_tools import CustomTools

logger = logging.getLogger(__name__)

RETENTION_CHECK_SECONDS = 3600


@dataclass(frozen=True)
class Deletion:
    database: Database
    models: Models
    turns: Turns
    search: DocumentSearch
    custom_tools_of: Callable[[Store], CustomTools]

    def delete_everything(self, store: Store) -> None:
        """Delete all that a visitor has, and have the owner of each cache clear it."""
        # This comes first, as the stored choice of model says which key was remembered.
        self.models.forget(store)
        for link in links_of(store):
            link.delete()
        store.delete_everything()
        self.custom_tools_of(store).forget()
        self.search.forget(store.visitor)
        self.turns.clear_caches()

    async def finish_interrupted(self) -> None:
        """Remove what is left of any deletion that was under way when Toolglass last stopped."""
        try:
            await asyncio.to_thread(finish_purges, self.database)
        except (SQLAlchemyError, OSError):
            logger.exception("An interrupted deletion could not be finished")

    async def keep_deleting_older_than(self, days: float) -> None:
        while True:
            try:
                await asyncio.to_thread(delete_older_than, self.database, days, self.delete_everything)
            except (SQLAlchemyError, OSError):
                logger.exception("Old conversations could not be deleted")
            await asyncio.sleep(RETENTION_CHECK_SECONDS)
