"""Each feature's CPU time and memory at its usual size, and at ten times that.

    python -m benchmarks.growth [ROW]... [--scale 0.1]

Pages, uploads and downloads are asked of the real app, whose processes are measured. Other rows call the engine.
"""

import argparse
import asyncio
import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass

from benchmarks import growth_data as data
from benchmarks.check_speed import case
from benchmarks.growth_meter import Setup, Usage, in_the_engine
from benchmarks.stalls import orders
from tests.storage.large_batch import add_batch
from tests.tools.test_openapi import OBJECT, body, file_with
from toolglass.conversation.export import as_json
from toolglass.conversation.log import Log
from toolglass.extraction.batch import Batch
from toolglass.extraction.evidence import examine
from toolglass.extraction.forms import INVOICE
from toolglass.extraction.source import SourceText
from toolglass.publishing.demos import Demos
from toolglass.review.check.checker import Checker
from toolglass.review.compare import compare
from toolglass.review.importers.files import import_file
from toolglass.review.index import briefs_of, run_id
from toolglass.review.replay import replay_of
from toolglass.review.story import story_of
from toolglass.storage.kinds import ConversationKind
from toolglass.tools.custom.openapi.api import read_api

WARM_UP_SHARE = 0.2
SEARCHES = 20


def review_list(setup: Setup, size: int) -> Usage:
    data.conversations(setup.engine, setup.store, size)
    return setup.page("review", "1 value matches the data")


def review_list_of_turns(setup: Setup, size: int) -> Usage:
    data.long_conversation(setup.engine, setup.store, size)
    return setup.page("review", f"What is twice {size}?")


def review_of_all(setup: Setup, size: int) -> Usage:
    data.conversations(setup.engine, setup.store, size)
    return in_the_engine(lambda: len(list(briefs_of(setup.store))) == size)


def workbook(setup: Setup, size: int) -> Usage:
    return setup.downloads(f"{data.invoices(setup.engine, setup.store, size)}/records.xlsx")


def records_as_json(setup: Setup, size: int) -> Usage:
    return setup.downloads(f"{data.invoices(setup.engine, setup.store, size)}/records.json")


def extraction_page(setup: Setup, size: int) -> Usage:
    return setup.page("extract", "Invoices", c=data.invoices(setup.engine, setup.store, size))


def duplicate_flag(setup: Setup, size: int) -> Usage:
    batch = data.invoices(setup.engine, setup.store, size, are_duplicates=True)
    return in_the_engine(lambda: len(Batch.open(setup.store, batch).to_check) == size)


def evidence(_: Setup, size: int) -> Usage:
    rows = [
        {
            "description": f"Part {n}",
            "quantity": "2",
            "unit_price": f"{n % 90 + 3}.00",
            "amount": f"{n % 90 * 2 + 6}.00",
        }
        for n in range(size)
    ]
    text = SourceText("\n".join("   ".join(row.values()) for row in rows))
    return in_the_engine(lambda: examine(INVOICE.field("line_items"), rows, text).standing == "found")


def sheet(setup: Setup, size: int) -> Usage:
    file = "orders.csv", orders(size).encode()

    async def upload_and_ask() -> None:
        session = await setup.session()
        await session.ask("Which item sold most?", "Anything else?", file, seconds=600)
        await session.socket.close()

    usage = setup.in_the_app(lambda: asyncio.run(upload_and_ask()))
    [turn] = Log.open(setup.store, setup.store.recent(ConversationKind.PLAYGROUND, 1)[0].id).turns
    assert [turn.result_of(each).status for each in turn.calls] == ["ok"], turn.steps
    return usage


def answer_check(setup: Setup, size: int) -> Usage:
    result, answer = case("CSV", size)
    log = data.run_with(setup.store, [result], answer)
    return in_the_engine(lambda: Checker(log).check(log.turns[0]).claims)


def answer_check_of_repeats(setup: Setup, size: int) -> Usage:
    pieces = ("1 ", "a", "1,", "Aa ", "a: 1\n", "| 1 ", "[", " ", "The fee is 5 days. ", "a.", "$")
    logs = [data.run_with(setup.store, [each * size], f"The fee is 7 days. {each * size}") for each in pieces]
    return in_the_engine(lambda: [Checker(log).check(log.turns[0]) for log in logs])


def openapi_file(_: Setup, size: int) -> Usage:
    paths = {f"/{number}": {"post": body(OBJECT) | {"operationId": "same"}} for number in range(size)}
    file = file_with(paths=paths)
    return in_the_engine(lambda: len(read_api(file).operations) == size)


def long_conversation(setup: Setup, size: int) -> Usage:
    return setup.page("", f"What is twice {size}?", c=data.long_conversation(setup.engine, setup.store, size).id)


def history_search(setup: Setup, size: int) -> Usage:
    data.conversations(setup.engine, setup.store, size)
    # A word that none has is the slowest, as every conversation is looked at.
    return in_the_engine(
        lambda: not any(setup.store.recent(ConversationKind.PLAYGROUND, 31, "quokka") for _ in range(SEARCHES))
    )


def conversation_export(setup: Setup, size: int) -> Usage:
    log = data.long_conversation(setup.engine, setup.store, size)
    return setup.downloads(f"conversations/{log.id}.json", f"conversations/{log.id}.md")


def conversation_import(setup: Setup, size: int) -> Usage:
    exported = as_json(data.long_conversation(setup.engine, setup.store, size))
    return in_the_engine(lambda: len(import_file(setup.store, exported)[0].log.turns) == size)


def replay(setup: Setup, size: int) -> Usage:
    conversation = data.long_conversation(setup.engine, setup.store, size).id
    return in_the_engine(lambda: f"What is twice {size}?" in replay_of(Log.open(setup.store, conversation)).markup())


def demo_file(setup: Setup, size: int) -> Usage:
    demos = Demos(setup.store)
    demo = demos.create().id
    for conversation in data.conversations(setup.engine, setup.store, size):
        demos.add(demo, run_id(conversation, 0))
    return in_the_engine(lambda: "What is twice" in demos.replay(demos.find(demo)).file())


def report(setup: Setup, size: int) -> Usage:
    return setup.downloads(f"runs/{data.run_of_calls(setup.store, size).id}/0.html")


def comparison(setup: Setup, size: int) -> Usage:
    first, second = (run_id(data.run_of_calls(setup.store, size, markup).id, 0) for markup in (0, 1))
    return setup.page("review", f"Call {size}", **{"run": first, "with": second})


def comparison_of_results(setup: Setup, size: int) -> Usage:
    results = (json.dumps([{"sku": f"S{row}", "price": 7 * row + markup} for row in range(size)]) for markup in (0, 1))
    logs = (data.run_with(setup.store, [result], "Here they are.") for result in results)
    stories = [story_of(log, log.turns[0]) for log in logs]
    return in_the_engine(lambda: any(differs for _, differs in compare(*stories).steps[-1].cells[0]))


def scorecard(setup: Setup, size: int) -> Usage:
    card = data.run_of_tests(setup.engine, setup.store, size)
    return setup.page("tests", card.headline, agent=card.plan.agent.name, run=card.id)


def sign_off(setup: Setup, size: int) -> Usage:
    return setup.downloads(f"tests/{data.run_of_tests(setup.engine, setup.store, size).id}.html")


def export_of_all(setup: Setup, size: int) -> Usage:
    ids = data.conversations(setup.engine, setup.store, size)
    return setup.downloads(*(f"conversations/{each}.json" for each in ids))


def deletion(setup: Setup, size: int) -> Usage:
    data.conversations(setup.engine, setup.store, max(size // 25, 1))
    add_batch(setup.store, size)

    def delete() -> bool:
        setup.engine.deletion.delete_everything(setup.store)
        return not setup.store.recent(ConversationKind.EXTRACT, 1)

    return in_the_engine(delete)


@dataclass(frozen=True)
class Row:
    title: str
    measure: Callable[[Setup, int], Usage]
    usual_size: int
    unit: str


ROWS = {
    "list": Row("The Review list, cold", review_list, 200, "conversations"),
    "list-turns": Row("The same, for one conversation", review_list_of_turns, 50, "turns"),
    "list-all": Row("Every run, cold, for a filter or the charts", review_of_all, 200, "conversations"),
    "workbook": Row("An extraction's workbook", workbook, 5_000, "invoices"),
    "records-json": Row("The same as JSON", records_as_json, 5_000, "invoices"),
    "extraction": Row("Opening an extraction", extraction_page, 5_000, "invoices"),
    "duplicates": Row("The duplicate flag, when all are alike", duplicate_flag, 5_000, "invoices"),
    "evidence": Row("Evidence for a table", evidence, 500, "rows"),
    "sheet": Row("A sheet, from upload to answer", sheet, 25_000, "rows"),
    "check": Row("The answer check of 200 values", answer_check, 50_000, "characters"),
    "repeats": Row("The same, on eleven texts that repeat one piece", answer_check_of_repeats, 300, "repeats"),
    "openapi": Row("Reading an OpenAPI file", openapi_file, 300, "operations"),
    "conversation": Row("Opening a conversation", long_conversation, 50, "turns"),
    "search": Row(f"{SEARCHES} searches of the history", history_search, 200, "conversations"),
    "export": Row("A conversation as JSON and Markdown", conversation_export, 50, "turns"),
    "import": Row("Importing that JSON", conversation_import, 50, "turns"),
    "replay": Row("A replay of turns that were never checked", replay, 50, "turns"),
    "demo": Row("A demo's file", demo_file, 5, "runs"),
    "report": Row("A run's report", report, 10, "calls"),
    "comparison": Row("A comparison of two runs", comparison, 10, "calls"),
    "differences": Row("The words that differ in two results", comparison_of_results, 35, "records"),
    "scorecard": Row("Opening a scorecard", scorecard, 100, "questions"),
    "sign-off": Row("The document to sign", sign_off, 100, "questions"),
    "export-all": Row("Downloading each of a visitor's conversations", export_of_all, 200, "conversations"),
    "deletion": Row("Deleting a visitor's data", deletion, 5_000, "records"),
}


def usages(row: Row, size: int) -> Iterator[Usage]:
    """Measure a small size, which loads the libraries, then the usual one and ten times that, each as a new visitor."""
    with ExitStack() as stack:
        setup = Setup(stack)
        for each in (max(round(size * WARM_UP_SHARE), 1), size, size * 10):
            setup.become_a_new_visitor()
            yield row.measure(setup, each)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"all of them, or any of: {', '.join(ROWS)}")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size, for a quick look")
    given = parser.parse_args()
    if unknown := set(given.rows) - set(ROWS):
        parser.error(f"There is no row {unknown.pop()}. Choose from: {', '.join(ROWS)}")
    print("| Feature | Usual size | CPU seconds | At ten times | Ratio | Peak MB | At ten times |")
    print("|---|---|---|---|---|---|---|")
    for row in (ROWS[name] for name in given.rows or ROWS):
        size = max(round(row.usual_size * given.scale), 1)
        _, usual, large = usages(row, size)
        ratio = f"{large.seconds / usual.seconds:.1f}" if usual.seconds else ""
        memory = (f"{each.megabytes:,.0f}" if each.megabytes else "" for each in (usual, large))
        cells = row.title, f"{size:,} {row.unit}", f"{usual.seconds:.3g}", f"{large.seconds:.3g}", ratio, *memory
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
