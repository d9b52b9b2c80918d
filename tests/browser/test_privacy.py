import re

from playwright.sync_api import expect

from tests.browser.app import drop_sheet, go_to, upload
from tests.scripted_server import asks, call, fills, says
from tests.support import KEY, ask, extract, make_engine, save_file, sheet_agent, try_tool
from toolglass.agent.blueprint import Blueprint
from toolglass.extraction.forms import REVIEW
from toolglass.extraction.saved_forms import save_form
from toolglass.publishing.demos import Demos
from toolglass.server.visitors import visitor_of

HOSTILE = '<img src=x onerror="document.title=1"> ![a](x.png) :red[b]'


def test_a_second_visitor_reaches_nothing_of_the_first_ones_and_no_download_holds_the_key(app, page, visit, server):
    engine = make_engine(app.output.parent / "home", OPENAI_BASE_URL=server.address, OPENAI_API_KEY=KEY)
    store = engine.store(visitor_of({each["name"]: each["value"] for each in page.context.cookies()}))
    server.will(asks(call("quokka", {"calculate": "count_rows"})), says("Quokka"), fills(pros=["Quokka"]))
    log = ask(engine, store, "Quokka?", agent=sheet_agent(engine, store, "quokka.csv", b"a,b\n1,2"))
    batch = extract(engine, store, REVIEW, {"quokka.txt": "Quokka"})
    form = save_form(store, REVIEW.model_copy(update={"name": "Quokka"}))
    agent = engine.roster(store).save(Blueprint(name="Quokka", instructions="Quokka"))
    save_file(store, "quokka.txt", "Quokka")
    try_tool(engine, store, "remember", fact="Quokka")
    demos = Demos(store)
    demos.add(demo := demos.create().id, f"{log.id}-0")
    engine.close()

    stranger = visit(app.url)
    files = [
        f"conversations/{log.id}.md",
        f"conversations/{log.id}.json",
        f"runs/{log.id}/0.html",
        f"runs/{log.id}/0.json",
        f"demos/{demo}.html",
    ]
    files += [f"{batch.id}/{name}" for name in ("records.xlsx", "records.json", "table-0.csv", "originals/1")]
    for file in [*files, f"forms/{form}.json", f"agents/{agent}.json"]:
        own, others = (each.request.get(f"{app.url}/downloads/{file}") for each in (page, stranger))
        assert (own.status, KEY.encode() in own.body(), others.status) == (200, False, 404)
    for path in [
        f"/?c={log.id}",
        f"/extract?c={batch.id}",
        f"/review?run={log.id}-0",
        f"/replay?c={log.id}",
        f"/replay?demo={demo}",
        "/tools",
        "/settings",
    ]:
        page.goto(app.url + path)
        expect(page.get_by_text(re.compile("quokka", re.I)).first).to_be_attached()
        stranger.goto(app.url + path)
        expect(stranger.get_by_text(re.compile("isn't here|Everyday|None yet"))).to_be_attached()
        assert ("quokka" in stranger.content().lower(), KEY in page.content()) == (False, False)


def test_a_files_name_and_a_sheets_cells_stay_text(page, server):
    drop_sheet(page, f"{HOSTILE}.csv", f"{HOSTILE};n\n{HOSTILE};1\nb;2\nb;3".encode())
    expect(page.get_by_role("cell", name=HOSTILE)).to_be_visible()
    assert page.get_by_test_id("stMain").locator("img").count() == 0
    go_to(page, "Extract")
    server.otherwise = says("No")
    upload(page, {f"{HOSTILE}.txt": "Text", f"{HOSTILE}.pdf": "Damaged"})
    # A browser writes a quotation mark in a file's name as %22.
    expect(page.get_by_role("cell", name=f"{HOSTILE}.pdf".replace('"', "%22"))).to_be_visible()
    assert (page.get_by_test_id("stMain").locator("img").count(), page.title()) == (0, "Extract · Toolglass")
