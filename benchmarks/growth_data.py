"""Made-up data of any size for the growth benchmark, stored as Toolglass itself stores it."""

import json
import re

from tests.scripted_server import asks, call, fills, says
from tests.support import ask, extract
from tests.testing.runs import finished
from toolglass.agent.presets import SHOP
from toolglass.conversation.log import Log, Writer
from toolglass.conversation.steps import Call, ModelCall, Question, ToolResult, blobs_of, to_json
from toolglass.extraction.forms import INVOICE
from toolglass.storage.job_store import JobStore
from toolglass.storage.kinds import ConversationKind
from toolglass.testing.scoring import Options
from toolglass.testing.sets import AgentTest, QuestionSets

INVOICE_NUMBER = "HO-2291"


def reply(request):
    """Fill in the sample invoice, or answer a question with one call. Every fifth sum is wrong."""
    last = request.messages[-1]
    if INVOICE_NUMBER in last["content"]:
        return _invoice()
    if last["role"] == "tool":
        number = int(re.findall(r"\d+", last["content"])[0])
        return says(f"I used the calculator. It comes to **{number if number % 5 else number + 1}**. Anything else?")
    if last["content"] == "Which item sold most?":
        sheet = next(each["function"] for each in request.json["tools"] if "orders" in each["function"]["name"])
        return asks(call(sheet["name"], {"calculate": "sum", "column": "Amount", "group_by": "Item"}))
    number = int(re.findall(r"\d+", last["content"])[0])
    return asks(call("calculator", {"operation": "add", "a": number, "b": number}))


def long_conversation(engine, store, turns: int) -> Log:
    log = None
    for number in range(1, turns + 1):
        run = engine.turns.ask(store, SHOP, f"What is twice {number}?", log)
        run.ended.wait()
        log = run.log
        assert log.turns[-1].status == "done"
    return log


def conversations(engine, store, count: int) -> list[str]:
    """Store conversations of one question with one call, and return their ids. All but the first are copies."""
    first = ask(engine, store, "What is twice 21?")
    ids = [first.id]
    for number in range(1, count):
        copy = _new_log(store, f"Conversation {number}")
        for step in first.steps:
            for digest in blobs_of(step):
                copy.attach(first.blob(digest))
            copy.append(step)
        ids.append(_saved(copy).id)
    return ids


def run_with(store, results: list[str], answer: str) -> Log:
    """Store one run that has a call for each of the results."""
    log = _new_log(store, "Prices")
    log.append(
        Question(text="What do they cost?", definition=log.attach({"name": "shop", "instructions": "", "tools": []}))
    )
    for page, result in enumerate(results, 1):
        asked = Call(id=f"call{page}", wire_id=f"call{page}", name="get_prices", arguments=json.dumps({"page": page}))
        log.append(ModelCall(model="scripted", status="ok", seconds=1, calls=(asked,)))
        log.append(ToolResult(call=asked.id, status="ok", content=result, sentence=f"Read page {page}"))
    log.append(ModelCall(model="scripted", status="ok", seconds=1, text=answer))
    return _saved(log)


def run_of_calls(store, calls: int, markup: int = 0) -> Log:
    """Store a run whose calls each find twenty prices, and whose answer quotes one of each call's."""
    prices = [[(f"SKU-{page}{row:02}", 1_000 * page + 7 * row + markup) for row in range(20)] for page in range(calls)]
    results = [json.dumps([{"sku": sku, "price": price} for sku, price in page]) for page in prices]
    return run_with(store, results, "\n".join(f"- {page[3][0]} costs ${page[3][1]}." for page in prices))


def invoices(engine, store, count: int, *, are_duplicates: bool = False) -> str:
    """Store a finished extraction of invoices with two lines each, and return its id."""
    text = INVOICE.examples["Lines that add up"]
    one = extract(engine, store, INVOICE, {"invoice.txt": text})
    [filled] = one.stored.changed_records(-1)
    assert filled.status == "done"
    rows = [
        {
            "number": number,
            "status": "done",
            "origin": filled.origin.replace("invoice.txt", f"invoice-{number}.txt"),
            "outcome": filled.outcome if are_duplicates else filled.outcome.replace(INVOICE_NUMBER, f"HO-{number}"),
            "text": to_json(text),
        }
        for number in range(1, count + 1)
    ]
    return JobStore.create(store, ConversationKind.EXTRACT, "Invoices", to_json(INVOICE.definition()), rows, {}).id


def run_of_tests(engine, store, count: int):
    tests = [AgentTest(question=f"What is twice {n}?", right_answers=(str(2 * n),)) for n in range(1, count + 1)]
    questions = QuestionSets(store).add(SHOP.name, "Questions", tests)
    return finished(engine, engine.scoring.start(store, SHOP, questions, Options()), seconds=600)


def _invoice():
    lines = [
        {"description": "Printer paper", "quantity": 10, "unit_price": 4.2, "amount": 42},
        {"description": "Toner", "quantity": 2, "unit_price": 39, "amount": 78},
    ]
    parties = {"supplier": "Harbour Office Supplies Ltd", "invoice_number": INVOICE_NUMBER, "currency": "£"}
    return fills(**parties, date="14 April 2026", due_date="14 May 2026", line_items=lines, tax=24, total=144)


def _new_log(store, title: str) -> Writer:
    return Writer(Log(store, store.create(ConversationKind.PLAYGROUND, title)))


def _saved(log: Writer) -> Log:
    with log.store.database.begin(is_bookkeeping=True) as connection:
        log.unsaved.insert(connection)
    return log
