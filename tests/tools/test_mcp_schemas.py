import json
import re
import sys

import pytest
from jsonschema import Draft202012Validator

from tests.support import ROOT, try_tool
from toolglass.exact_json import parse_object
from toolglass.refusal import Refusal
from toolglass.tools.mcp_transport import expand
from toolglass.tools.portable_schema import portable_schema
from toolglass.tools.schema_rules import errors_in

NUMBER, TEXT = {"type": "number"}, {"type": "string"}
NODE = {"type": "object", "properties": {"n": NUMBER, "next": {"$ref": "#/$defs/Node"}}}
EITHER = {"anyOf": [{"properties": {"id": NUMBER}, "required": ["id"]}, {"properties": {"x": TEXT}, "required": ["x"]}]}
DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}


def of(rule, **more):
    return {"type": "object", "properties": {"x": rule}, **more}


def listing(folder, **files):
    script = str(ROOT / "tests" / "mcp_listing_server.py")
    servers = {name: {"command": sys.executable, "args": [script, str(file)]} for name, file in files.items()}
    (config := folder / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
    return config


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        (of({**TEXT, "pattern": r"^\p{Lu}\p{L}+$"}), '"Émile"', '"émile"'),
        (of({**TEXT, "pattern": r"^(?<a>\d)-\k<a>\u{1F600}$"}), '"4-4😀"', '"4-5😀"'),
        (of({**TEXT, "pattern": "(unclosed"}), '"any"', "4"),
        (of({"patternProperties": {r"^\p{L}+$": NUMBER}, "additionalProperties": False}), '{"é": 1}', '{"1": 1}'),
        (of({"type": "array", "items": [TEXT, NUMBER]}, **DRAFT_7), '["a", 1]', '[1, "a"]'),
        (of({"type": "array", "items": [TEXT, NUMBER]}), '["a", 1]', '[1, "a"]'),
        (of({"type": "array", "prefixItems": [TEXT, NUMBER], "items": False}), '["a", 1]', '["a", 1, 2]'),
        (of({"type": "array"}), "[1]", "1"),
        (of({**NUMBER, "multipleOf": 0.01}), "19.99", "19.999"),
        (of({**NUMBER, "minimum": 0.1, "maximum": 0.3}), "0.1", "0.09"),
        (of({**NUMBER, "minimum": 0, "exclusiveMinimum": True}), "1", "0"),
        (of({**TEXT, "nullable": True}), "null", "1"),
        (of({"type": "integer"}), "2.0", "2.5"),
        (of({"type": "string", "required": True}), '"a"', "1"),
        (of({"$ref": "#/definitions/Day"}, **{"$defs": {"Day": NUMBER}}), "1", '"a"'),
        (of({"$ref": "#/$defs/Gone", **NUMBER}), "1", '"a"'),
        (of({"$ref": "#/$defs/Node"}, **{"$defs": {"Node": NODE}}), '{"next": {"n": 1}}', '{"next": {"n": "a"}}'),
        ({"allOf": [of(NUMBER), of({"minimum": 2})]}, "2", "1"),
        (EITHER, '"a"', "1"),
        (of({**TEXT, "pattern": r"^\p{L}$", **DRAFT_7}), '"é"', '"1"'),
    ],
)
def test_a_schema_is_applied_as_written_and_sent_in_a_form_that_providers_take(schema, good, bad):
    assert not list(errors_in(parse_object(f'{{"x": {good}}}'), schema))
    assert list(errors_in(parse_object(f'{{"x": {bad}}}'), schema))
    sent = portable_schema(schema)
    Draft202012Validator.check_schema(sent)
    assert Draft202012Validator(sent).is_valid({"x": json.loads(good)})
    assert sent.keys() <= {"type", "properties", "required", "additionalProperties", "description"}
    assert not re.search(r'"\$ref"|"prefixItems"|"array"\}', json.dumps(sent))


def test_a_bad_tool_fails_alone_long_names_differ_and_links_keep_their_address(connected, tmp_path):
    long = "fetch_the_quarterly_statement_of_a_customer_as_a_file_in_"
    tools = [
        {"name": "find", "inputSchema": EITHER, "outputSchema": of({"pattern": r"\p{L}"})},
        {"name": "broken", "inputSchema": {"type": "string"}},
        {"name": "odd", "description": 5, "inputSchema": of(NUMBER)},
        *({"name": long + kind, "inputSchema": of(NUMBER)} for kind in ("pdf", "csv")),
    ]
    (file := tmp_path / "tools.json").write_text(json.dumps({"tools": tools}))
    engine, store = connected(mcp_config=listing(tmp_path, bank=file))
    found = [tool for tool in engine.toolbox(store).all().values() if tool.toolkit == "MCP: bank"]
    assert len(found) == 3
    assert [re.findall("“(broken|odd)”", problem) for problem in engine.catalogue.problems] == [["broken"], ["odd"]]
    assert "sets of inputs: id; x" in found[0].definition["function"]["description"]
    assert "Report: https://example.com/report" in try_tool(engine, store, "bank_find", id=4)[0].content
    assert "it needs id, or it needs x" in try_tool(engine, store, "bank_find")[0].content
    assert "no input typo" in try_tool(engine, store, "bank_find", id=4, typo=1)[0].content
    for tool, kind in zip(found[1:], ("pdf", "csv"), strict=True):
        assert re.fullmatch(r"[\w-]{1,64}", tool.name)
        assert try_tool(engine, store, tool.name, x=1)[0].content.startswith(long + kind)


def test_other_peoples_servers_work(connected, tmp_path, outside_data):
    files = sorted((outside_data / "hard-files").glob("mcp-*.json"))
    cases = {file: parse_object(file.read_text("utf-8")) for file in files}
    assert cases
    engine, store = connected(mcp_config=listing(tmp_path, **{case["server"]: file for file, case in cases.items()}))
    for case in cases.values():
        tools = [tool for tool in engine.toolbox(store).all().values() if tool.toolkit == f"MCP: {case['server']}"]
        for tool, listed in zip(tools, case["tools"], strict=True):
            assert try_tool(engine, store, tool.name, **case["arguments"])[0].content.startswith(listed["name"])


def test_variables_are_expanded_once(monkeypatch):
    monkeypatch.setenv("BOOK", "$EMPTY red")
    monkeypatch.setenv("EMPTY", "")
    monkeypatch.delenv("UNSET", raising=False)
    assert expand("${env:BOOK}|${BOOK}|${BOOK:-x}|${EMPTY:-a}|${UNSET:-http://b}") == "$EMPTY red|" * 3 + "a|http://b"
    with pytest.raises(Refusal, match="variable UNSET"):
        expand("${env:UNSET}")
