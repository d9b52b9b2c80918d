import json
import os
import signal
import subprocess
from unittest.mock import patch

import pytest
from typer.testing import CliRunner

from tests.browser.app import TOOLGLASS
from tests.review.check.conversations import WEATHER
from tests.scripted_server import Fails, Pause, asks, call, delta, fills, says
from tests.support import environment
from tests.testing.runs import acting
from tests.tools.library_api import LIBRARY
from toolglass.cli.main import app

RECEIPT = "Café Müller\nGrüße aus München, schön dass Sie da waren\nTotal 12,50"


@pytest.fixture
def toolglass(tmp_path, server, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = (
        f"OPENAI_BASE_URL={server.address}\r\nTOOLGLASS_MODEL=scripted\r\nTOOLGLASS_HOME=home\r\n"
        "TOOLGLASS_RETRIES=0\r\nTOOLGLASS_PASSWORD="
    )
    (tmp_path / ".env").write_text(settings, "utf-8-sig")
    with patch.dict(os.environ):
        yield lambda *arguments: CliRunner().invoke(app, list(arguments), catch_exceptions=False)


def test_ask_says_that_an_answer_was_cut_off(toolglass, server):
    server.will([delta(content="It is 1"), delta(finish="length")])
    result = toolglass("ask", "--json", "How many?")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["status"], report["answer"]) == (1, "failed", "It is 1")
    assert "cut off at the model's length limit" in report["error"]


def test_ask_prints_one_object_and_can_continue_its_conversation(toolglass, server):
    add = '{"operation": "add", "a": 0.10000000000000000001, "b": 0.2}'
    server.will(asks(call("calculator", add), call("calculator", "{oops")), says("About 0.3."), says("Yes."))
    first = toolglass("ask", "--json", "Add them")
    report = json.loads(first.stdout)
    assert first.exit_code == 0
    assert list(report) == ["conversation", "status", "answer", "error", "calls", "warnings"]
    assert (report["status"], report["answer"], report["error"]) == ("done", "About 0.3.", None)
    good, bad = report["calls"]
    assert good == {
        "name": "calculator",
        "arguments": json.loads(add),
        "result": "0.30000000000000000001",
        "status": "ok",
    }
    assert add in first.stdout
    assert (bad["arguments"], bad["status"]) == ("{oops", "invalid")

    second = toolglass("ask", "--conversation", report["conversation"], "Sure?")
    assert second.stdout == "Yes.\n"
    assert server.received[2].messages[1]["content"] == "Add them"


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--agent", "chef", "Hi"], "no agent “chef”"),
        (["--conversation", "x", "Hi"], "no conversation"),
        ([" "], "empty"),
    ],
)
def test_a_refused_question_is_still_one_object(toolglass, arguments, reason):
    result = toolglass("ask", "--json", *arguments)
    assert (result.exit_code, json.loads(result.stdout)["status"]) == (1, "failed")
    assert reason in json.loads(result.stdout)["error"]


def test_a_failure_exits_non_zero_and_an_answer_cannot_drive_the_terminal(toolglass, server):
    server.will(Fails(500, {}), says("a\x1b]0;title\x07b"))
    failed = toolglass("ask", "Hi")
    assert (failed.exit_code, failed.stdout) == (1, "")
    assert "problem of its own" in failed.stderr
    assert toolglass("ask", "Hi").stdout == "a]0;titleb\n"


def test_ask_gives_warnings_about_a_sheets_figures(toolglass, server, tmp_path):
    (tmp_path / "sales.csv").write_text("Region,Total\nNorth,1200\nSouth,450\nNorth,300\nEast,75\n")
    right = "North sold the most, with 1,500 of the 2,025 in all 4 rows. "
    by_region = call("sales", {"calculate": "sum", "column": "Total", "group_by": "Region"})
    server.will(asks(by_region), says(right + "South sold 75."))
    report = json.loads(toolglass("ask", "--json", "--file", "sales.csv", "Sales by region?").stdout)
    reason = "Step 2 gives 450 as “Sum of Total” for South. 75 is East's."
    assert report["warnings"] == [{"start": len(right) + 11, "end": len(right) + 13, "reason": reason}]


def test_a_waiting_call_says_that_an_amount_is_not_its_own_records(toolglass, server, tmp_path):
    (tmp_path / "sales.csv").write_text("Order,Total\n101,12\n102,45\n103,30\n")
    change = call("update_order", {"order": 102, "quantity": 87})
    server.will(asks(call("sales", {"calculate": "sum", "column": "Total"})), asks(change))
    said = toolglass("ask", "--file", "sales.csv", "--tool", "update_order", "Change order 102").stderr
    assert "! quantity 87 is the Sum of Total over all 3 rows, in step 2, and not this order's." in said


def test_check_prints_each_question_and_fails_on_a_warning_or_a_bad_file(toolglass, server, tmp_path):
    for name, answer in {"right": "Delhi is 38 °C.", "wrong": "Delhi is 15 °C."}.items():
        (tmp_path / name).write_text(json.dumps([*WEATHER, {"role": "assistant", "content": answer}]))
    results = [toolglass("check", "--json", "right", *others) for others in ([], ["wrong"], ["missing"])]
    right, wrong = map(json.loads, results[1].stdout.splitlines())
    assert ([each.exit_code for each in results], server.received) == ([0, 1, 1], [])
    assert (list(right), right["warnings"]) == (["source", "question", "calls", "answer", "warnings"], [])
    assert (wrong["source"], wrong["calls"][0]["arguments"]) == ("wrong", {"city": "Delhi"})
    assert [wrong["answer"][each["start"] : each["end"]] for each in wrong["warnings"]] == ["15 °C"]
    assert results[2].stderr == "missing: There is no such file.\n"


def test_a_settings_file_saved_by_powershell_works_too(toolglass, server, tmp_path):
    (tmp_path / ".env").write_text((tmp_path / ".env").read_text("utf-8-sig"), "utf-16")
    server.will(says("Hi."))
    assert toolglass("ask", "Hello").stdout == "Hi.\n"


def test_a_pipe_gets_the_whole_answer_whatever_the_code_page(toolglass, server):
    server.will(says("It costs ₹5."))
    assert CliRunner(charset="cp1252").invoke(app, ["ask", "Price?"]).stdout_bytes == "It costs ₹5.\n".encode()


def test_ctrl_c_stops_the_turn_and_reports_it(tmp_path, server):
    pause = Pause()
    server.will([delta(content="Part"), pause])
    options = {"cwd": tmp_path, "env": environment(tmp_path, server), "stdout": subprocess.PIPE}
    # A shell starts background jobs with SIGINT ignored, and children inherit that.
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([TOOLGLASS, "ask", "--json", "Go"], **options) as process:
        assert pause.reached.wait(60)
        process.send_signal(signal.SIGINT)
        report = json.loads(process.communicate(timeout=30)[0])
    assert (report["status"], report["error"]) == ("stopped", "Stopped.")
    assert process.returncode == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(toolglass, server, tmp_path, encoding):
    (tmp_path / "r.txt").write_bytes(RECEIPT.replace("\n", "\r\n").encode(encoding))
    server.will(says('{"company": "Café Müller", "total": 12.50}'))
    result = toolglass("extract", "--form", "receipt", "--json", "r.txt")
    assert server.received[0].messages[1]["content"] == RECEIPT
    values = {"company": "Café Müller", "date": None, "address": None, "total": 12.5}
    assert json.loads(result.stdout) == {"source": "r.txt", "status": "done", "values": values, "error": None}


@pytest.mark.parametrize(
    "text", ["Total £5.20", "I’ve been charged twice – please refund £20.", "Señor Pérez, gracias"]
)
def test_a_short_windows_file_keeps_its_signs(toolglass, server, tmp_path, text):
    (tmp_path / "r.txt").write_bytes(text.encode("cp1252"))
    server.will(says("{}"))
    toolglass("extract", "--form", "review", "r.txt")
    assert server.received[0].messages[1]["content"] == text


def test_each_bad_file_fails_alone_with_its_cause(toolglass, server, tmp_path):
    files = {
        "empty": b"",
        "big": b"x" * 50_000_001,
        "pdf": b"%PDF-1.4",
        "binary": bytes(range(256)) * 9,
        "good": b"Nice",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    server.will(says('{"pros": ["nice"], "cons": []}'))
    result = toolglass("extract", "--form", "review", "--json", "missing", *files)
    *failed, good = map(json.loads, result.stdout.splitlines())
    assert (result.exit_code, good["values"]) == (1, {"pros": ["nice"], "cons": []})
    for record, cause in zip(
        failed, ["There is no such file", "empty", "50 MB", "damaged", "this kind of file"], strict=True
    ):
        assert record["status"] == "failed"
        assert cause in record["error"]


def test_a_form_can_be_a_file(toolglass, server, tmp_path):
    form = {"name": "order", "fields": [{"name": "order_number", "type": "whole_number"}]}
    (tmp_path / "form.json").write_text(json.dumps(form))
    (tmp_path / "typo.json").write_text(json.dumps(form).replace("whole_number", "integer"))
    (tmp_path / "mail.txt").write_text("Where is order 5521?")
    server.will(says('{"order_number": 5521}'))
    assert toolglass("extract", "--form", "form.json", "mail.txt").stdout == "mail.txt\n  Order number: 5521\n"
    assert "not a valid form: fields.0.type" in toolglass("extract", "--form", "typo.json", "mail.txt").stderr
    assert "no form “nope”" in toolglass("extract", "--form", "nope", "mail.txt").stderr


def test_a_sheet_gives_a_record_a_row_from_the_chosen_columns(toolglass, server, tmp_path):
    (tmp_path / "t.csv").write_text("Reviews of May\n\nId;Text\n7;Too loud\n8;=Too slow\n")
    server.otherwise = lambda request: fills(cons=[request.text])
    result = toolglass("extract", "--form", "REVIEW", "--json", "--column", "text", "--output", "out.csv", "t.csv")
    records = [(each["source"], each["values"]["cons"]) for each in map(json.loads, result.stdout.splitlines())]
    assert records == [("t.csv, row 4", ["Too loud"]), ("t.csv, row 5", ["=Too slow"])]
    assert "row 3 names the columns" in result.stderr
    assert (tmp_path / "out.csv").read_text("utf-8").splitlines()[2].endswith("'=Too slow,,,8,'=Too slow")
    assert (
        "no column “body”. It has: Id, Text"
        in toolglass("extract", "--form", "review", "--column", "body", "t.csv").stderr
    )
    assert "would replace" in toolglass("extract", "--form", "review", "--output", "t.csv", "t.csv").stderr


def test_the_same_command_again_pays_only_for_what_was_not_finished(toolglass, server, tmp_path):
    (tmp_path / "t.csv").write_text("Text\nGood\nBad\n")
    server.otherwise = lambda request: fills(pros=["fine"]) if request.text == "Good" else says("No.")
    assert toolglass("extract", "--form", "review", "t.csv").exit_code == 1
    server.received.clear()
    server.otherwise = fills(cons=["poor"])
    result = toolglass("extract", "--form", "review", "t.csv")
    assert (result.exit_code, [request.text for request in server.received]) == (0, ["Bad"])
    assert "Pros: fine" in result.stdout


def test_flags_are_printed_beside_the_records(toolglass, server, tmp_path):
    (tmp_path / "r.txt").write_text("Paid 03/04/2026")
    server.will(fills(date="03/04/2026"))
    assert "r.txt: Date: Kept as written" in toolglass("extract", "--form", "receipt", "--json", "r.txt").stderr


def test_other_computers_are_let_in_only_behind_a_password(toolglass, monkeypatch):
    monkeypatch.setattr("runpy.run_module", lambda *_, **__: pytest.fail("The server started"))
    result = toolglass("--host", "0.0.0.0")
    assert result.exit_code == 1
    assert "TOOLGLASS_PASSWORD" in result.stderr


def test_a_call_that_asks_first_waits_for_decide(toolglass, server):
    server.will(
        asks(call("reset_orders", {}), call("update_stock", {"product": "mouse", "in_stock": 1})), says("Done.")
    )
    asked = toolglass("ask", "--json", "--agent", "orders", "Go on")
    report = json.loads(asked.stdout)
    assert (asked.exit_code, report["status"], report["calls"][0]["status"]) == (1, "waiting", "waiting")
    assert toolglass("decide", report["conversation"]).exit_code == 2
    assert "waiting for approval" in toolglass("decide", report["conversation"], "--decline").stderr
    report = json.loads(toolglass("decide", report["conversation"], "--approve", "--json").stdout)
    assert (report["answer"], [each["status"] for each in report["calls"]]) == ("Done.", ["declined", "ok"])


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("TOOLGLASS_PUBLIC_URL", "https://demo.example", "TOOLGLASS_PUBLIC_DEMO"),
        ("TOOLGLASS_OIDC_ISSUER", "https://id.example", "TOOLGLASS_OIDC_ALLOWED"),
        ("TOOLGLASS_PUBLIC_URL", "http://[x", "TOOLGLASS_PUBLIC_URL is wrong"),
        ("TOOLGLASS_RETENTION_DAYS", "soon", "TOOLGLASS_RETENTION_DAYS is wrong"),
    ],
)
def test_the_app_refuses_to_start_half_set_up(toolglass, monkeypatch, name, value, cause):
    monkeypatch.setenv(name, value)
    assert cause in toolglass("--no-browser").stderr


def test_an_output_that_cannot_be_written_is_refused_before_any_request(toolglass, server, tmp_path):
    (tmp_path / "a.txt").write_text("Total 5")
    (tmp_path / "out.json").mkdir()
    assert "can't be written" in toolglass("extract", "--form", "invoice", "--output", "out.json", "a.txt").stderr
    assert server.received == []


def test_a_csv_output_says_that_it_lacks_the_rows_of_a_table(toolglass, server, tmp_path):
    (tmp_path / "a.txt").write_text("Total 5")
    server.will(fills(total=5))
    result = toolglass("extract", "--form", "invoice", "--output", "out.csv", "a.txt")
    assert "rows of “Line items”. To get them, use .xlsx or .json." in result.stderr


def test_a_windows_pipe_gets_utf_8_even_in_a_time_zone_without_a_name(toolglass, server):
    server.will(says("It is ₹5."))
    with patch("toolglass.cli.setup.get_localzone_name", side_effect=KeyError("Mars Standard Time")):
        result = CliRunner(charset="cp1252").invoke(app, ["ask", "How much?"], catch_exceptions=False)
    assert result.stdout_bytes.decode().strip() == "It is ₹5."


def offered(request):
    return [tool["function"]["name"] for tool in request.json.get("tools", [])]


def test_a_sheet_becomes_the_only_tool_and_a_changed_file_replaces_it(toolglass, server, tmp_path):
    (tmp_path / "notes.txt").write_text("Prices are net.")
    for amount, total in [(20, "30"), (45, "55")]:
        (tmp_path / "sales.csv").write_text(f"Region,Amount\nNorth,10\nSouth,{amount}\n")
        server.will(asks(call("sales", '{"calculate": "sum", "column": "Amount"}')), says("Done."))
        report = json.loads(toolglass("ask", "--json", "--file", "sales.csv", "--file", "notes.txt", "Total?").stdout)
        sent = server.received[-1]
        assert offered(sent) == ["search_documents", "sales"]
        assert total in report["calls"][0]["result"]
        assert report["calls"][0]["result"] == sent.messages[-1]["content"]
    server.will(asks(call("search_documents", '{"query": "net prices"}')), says("Yes."))
    toolglass("ask", "--conversation", report["conversation"], "--tool", "calculator", "Sure?")
    assert offered(server.received[-1]) == ["search_documents", "sales", "calculator"]
    assert "Prices are net." in server.received[-1].messages[-1]["content"]


def test_a_sheets_result_is_printed_with_the_rows_that_it_used_and_its_doubts(toolglass, server, tmp_path):
    (tmp_path / "a.csv").write_text("Day,Amount\n03/04/2026,5\n04/05/2026,7\nTotal,12")
    server.will(asks(call("a", '{"calculate": "sum", "column": "Amount", "period": "April"}')), says("Done."))
    printed = toolglass("ask", "--file", "a.csv", "In April?").stderr
    assert "Used 1 of 2 rows. Left out: 1 total row." in printed
    assert "Another reading gives 7." in printed


def test_listed_tools_can_be_added_and_unknown_ones_are_named(toolglass, server):
    listed = {each["name"]: each for each in map(json.loads, toolglass("tools", "--json").stdout.splitlines())}
    assert list(listed["send_email"]) == ["name", "toolkit", "description", "parameters", "changes"]
    assert (listed["send_email"]["changes"], listed["calculator"]["changes"]) == (True, False)
    assert "  send_email (changes things): " in toolglass("tools").stdout
    server.will(says("Hello."))
    toolglass("ask", "--tool", "send_email", "--tool", "send_email", "Hi")
    assert offered(server.received[0]).count("send_email") == 1
    assert "no tool “nope”" in toolglass("ask", "--tool", "nope", "Hi").stderr
    assert "“gone.csv” can't be opened" in toolglass("ask", "--file", "gone.csv", "Hi").stderr


def test_an_openapi_files_operations_are_listed_and_the_rest_are_named(toolglass, tmp_path):
    (tmp_path / "library.yaml").write_bytes(LIBRARY)
    result = toolglass("tools", "--openapi", "library.yaml", "--json")
    listed = [(each["name"], each["changes"]) for each in map(json.loads, result.stdout.splitlines())]
    assert (result.exit_code, listed) == (0, [("getBook", False), ("changeBook", True), ("get_loans", False)])
    assert result.stderr.startswith("Left out: POST /loans. It needs “loans.yaml#/Loan”")
    refused = toolglass("tools", "--openapi", ".env")
    assert (refused.exit_code, "isn't an OpenAPI file" in refused.stderr) == (1, True)


def test_an_exported_agent_answers_and_can_be_continued(toolglass, server, tmp_path):
    agent = {"name": "Sums", "instructions": "Only add.", "tools": {"calculator": {}}}
    (tmp_path / "sums.json").write_text(json.dumps({"version": 1, "agent": agent}))
    server.will(says("One."), says("Two."))
    report = json.loads(toolglass("ask", "--json", "--agent", "sums.json", "Hi").stdout)
    toolglass("ask", "--conversation", report["conversation"], "Again")
    assert [(each.messages[0]["content"], offered(each)) for each in server.received] == [
        ("Only add.", ["calculator"])
    ] * 2


def test_the_test_command_prints_a_line_for_each_question_and_fails_if_any_does(toolglass, server, tmp_path):
    (tmp_path / "stock.csv").write_text("Item,Left\nTea,4\nJam,9\n")
    (tmp_path / "q.csv").write_text("Question,Right answer,Must use,Must not use\nTea?,4,stock,\nJam?,9,,stock\n")
    query = "stock", {"calculate": "sum", "column": "Left"}
    server.otherwise = acting({"Tea?": [query, "4 are left."], "Jam?": [query, "9 are left."]})
    ran = toolglass("test", "--file", "stock.csv", "--repeat", "2", "--json", "q.csv")
    first, second = map(json.loads, ran.stdout.splitlines())
    assert (ran.exit_code, list(first)) == (1, ["question", "answer", "passed", "reason"])
    assert (first["passed"], second["passed"], second["answer"]) == (True, False, "9 are left.")
    assert "It used stock, which it must not." in second["reason"]
