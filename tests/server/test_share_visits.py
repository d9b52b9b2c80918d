import asyncio

import httpx2
from starlette.routing import Router

from tests.scripted_server import says
from tests.support import ask
from toolglass.publishing.shares import SharedRun
from toolglass.server.shared import shared_route
from toolglass.server.visitors import SHARED
from toolglass.storage import shares


def test_many_visits_open_a_run_once_and_still_see_comments_and_revoking(engine, store, server, monkeypatch):
    server.will(says("The answer"))
    log = ask(engine, store)
    shares.share(store, log.id, 0, len(log.steps))
    address = f"http://app{SHARED}{shares.share_of(store, log.id, 0).token}"
    opened, open_run = [], SharedRun.open
    monkeypatch.setattr(SharedRun, "open", lambda share: opened.append(share) or open_run(share))

    async def visit():
        async with httpx2.AsyncClient(transport=httpx2.ASGITransport(Router([shared_route(engine)]))) as client:
            pages = await asyncio.gather(*(client.get(address) for _ in range(20)))
            assert all("The answer" in page.text for page in pages)
            await client.post(address, data={"text": "Looks right"})
            assert "Looks right" in (await client.get(address)).text
            shares.revoke(store, log.id, 0)
            assert (await client.get(address)).status_code == 404

    engine.runner.submit(visit()).result()
    assert len(opened) == 1
