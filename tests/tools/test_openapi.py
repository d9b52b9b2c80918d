import base64
import json
from decimal import Decimal
from urllib.parse import unquote

import pytest
from jsonschema import Draft202012Validator

from tests.review.check.conversations import mistakes, step, turn
from tests.site import Page
from tests.support import try_tool
from tests.tools.library_api import LIBRARY
from tests.tools.validating_site import Validator, filled_in
from toolglass.agent.agent_files import export_agent, import_agent
from toolglass.refusal import Refusal
from toolglass.tools.custom.openapi.api import read_api
from toolglass.tools.custom.saved_operations import ApiSettings, distinct, save_operations

SECRET = "planted-s3cret/+="
ODD = 'a/../b?c=d&e#f "g" {h} é'
TEXT = {"type": "string"}
LIST = {"type": "array", "items": TEXT}
OBJECT = {"type": "object", "properties": {"R": TEXT, "G": TEXT}}


def file_with(operation=None, path="/things", method="post", version="3.1.0", **more):
    start = {"swagger" if version == "2.0" else "openapi": version, "info": {"title": "Things", "version": "1"}}
    return json.dumps(start | {"paths": {path: {method: operation or {}}}} | more).encode()


def body(schema, media_type="application/json", **more):
    return {"requestBody": {"required": True, "content": {media_type: {"schema": schema, **more}}}}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def add(engine, store, data, address=None, secret=SECRET, titles=None):
    """Every operation's tool. With no address they are pretend."""
    api, toolbox = read_api(data), engine.toolbox(store)
    designs = [each.design for each in api.operations]
    secrets = dict.fromkeys(titles or [title for each in designs for title in each.credentials], secret)
    settings = ApiSettings(address is None, address or "", secrets)
    return toolbox.find(save_operations(toolbox.custom_tools, designs, api.addresses[0], settings))


def inputs_of(data):
    return read_api(data).operations[0].design.tool("id").parameters


@pytest.fixture
def sent(connected, site):
    """Calls a file's first operation, and returns the request that arrived."""
    engine, store = connected()
    site.pages["*"] = {"ok": True}

    def sent(data, /, **arguments):
        result, _ = try_tool(engine, store, add(engine, store, data, site.address)[0], **arguments)
        assert result.status == "ok", result.content
        return site.seen[-1]

    return sent


@pytest.mark.filterwarnings("ignore:Unsupported scheme type")
@pytest.mark.parametrize("name", ["adyen", "alertmanager", "museum", "openfga", "petstore", "qdrant"])
def test_a_published_file_lists_every_operation_and_its_requests_are_valid(outside_data, connected, site, name):
    file = next((outside_data / "openapi").glob(f"{name}*"))
    expected = dict(line.split("\t") for line in file.with_name("expected.tsv").read_text().splitlines())
    api, validator = read_api(file.read_bytes()), Validator(file.read_bytes(), site.address)
    assert (len(api.operations), api.left_out) == (int(expected[file.name]), [])
    engine, store = connected()
    toolbox, site.pages["*"] = engine.toolbox(store), {"ok": True}
    sample = [each.design for each in api.operations[:: -(-len(api.operations) // 12)]]
    secrets = {title: f"me:{SECRET}" for each in sample for title in each.credentials}
    sample = [each.model_copy(update={"address": ""}) for each in sample]
    for tool in toolbox.find(
        save_operations(toolbox.custom_tools, sample, "", ApiSettings(False, site.address, secrets))
    ):
        result, _ = try_tool(engine, store, tool, **filled_in(tool.parameters))
        assert (result.content, validator.problems(site.seen[-1])) == ('{"ok": true}', []), tool.name
        assert tool.changes == (site.seen[-1].method != "GET")


def test_references_inheritance_recursion_and_a_name_in_two_places(connected, site):
    engine, store = connected()
    site.pages["*"] = {"ok": True}
    _, change, _ = add(engine, store, LIBRARY, site.address)
    assert list(change.parameters["properties"]) == ["id", "body_id", "title", "price", "sequel"]
    assert change.parameters["required"] == ["id", "title"]
    deep = {"title": "Last"}
    for _ in range(12):
        deep = {"title": "Next", "sequel": deep}
    try_tool(engine, store, change, id=7, body_id="B", title="T", price=Decimal("0.10"), sequel=deep | {"price": None})
    [seen] = site.seen
    assert (seen.method, seen.target, seen.headers["X-Key"]) == ("PUT", "/v1/books/7", SECRET)
    expected = {"id": "B", "title": "T", "price": "0.10", "sequel": deep | {"price": None}}
    assert json.loads(seen.body, parse_float=str) == expected
    for wrong in ({"id": 0}, {"price": 100}, {"sequel": {}}, {"shelf": "A"}, {"title": "x" * 21}):
        assert try_tool(engine, store, change, **{"id": 7, "title": "T"} | wrong)[0].status == "invalid"
    validator = Validator(LIBRARY.replace(b"loans.yaml#/Loan", b"#/components/schemas/Item"), site.address)
    seen.target = "/books/7"
    assert validator.problems(seen) == []
    seen.body = b'{"price": 100}'
    assert validator.problems(seen)


def test_an_operation_that_cant_be_used_is_left_out_alone_and_nothing_is_fetched(site):
    paths = {
        "/outside": {"post": body({"$ref": f"{site.address}/schema.json"})},
        "/missing": {"get": {"parameters": [{"$ref": "#/nothing"}]}},
        "/loop": {"$ref": "#/paths/~1loop"},
        "/picture": {"put": body({}, "image/png")},
        "/certificate": {"get": {"security": [{"tls": []}]}},
        "/header": {"get": {"parameters": [{"name": "a b", "in": "header", "required": True}]}},
        "/a~b/{c}": {"get": {"responses": {"200": {"$ref": "replies.yaml"}}}},
        "/same": {"$ref": "#/paths/~1a~0b~1%7Bc%7D"},
    }
    api = read_api(file_with(paths=paths, components={"securitySchemes": {"tls": {"type": "mutualTLS"}}}))
    assert ([each.design.path for each in api.operations], site.seen) == (["/a~b/{c}", "/same"], [])
    causes = ["back to itself", "isn't fetched", "isn't in the file", "image/png", "signs in", "header's name"]
    assert all(cause in each.reason for cause, each in zip(causes, api.left_out, strict=True))


def test_yaml_is_read_as_openapi_says():
    look_up, _, loans = read_api(LIBRARY).operations
    example = {"title": "Tides", "printed": "2030-01-01", "opens": "12:30", "on": "yes", "7": 1.5}
    assert json.loads(look_up.design.example.text) == example
    rules = loans.design.tool("id").parameters["properties"]
    assert (rules["country"]["enum"], rules["since"]["default"]) == (["no", "se", "047"], "2030-01-01")


@pytest.mark.parametrize(
    "saved",
    [
        LIBRARY.decode().encode("utf-16"),
        b"\xef\xbb\xbf%YAML 1.1\r\n---\r\n" + LIBRARY.replace(b"\n", b"\r\n"),
        LIBRARY.replace(b"paths:\n", b"paths:\t# All\n\t\n").replace(b"summary: ", b"summary:\t"),
        LIBRARY.decode().replace("  ", "\xa0\xa0").replace(": ", ":\xa0").encode(),
    ],
    ids=["utf-16", "windows", "tabs", "pasted"],
)
def test_a_file_as_people_save_it_gives_the_same_tools(saved):
    assert read_api(saved) == read_api(LIBRARY)


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (BOMB.encode(), "With its aliases"),
        (b"a: &a [*a]", "alias at line 1"),
        (b"a: " + b"[" * 500 + b"]" * 500, "nested too deeply"),
        (b'{"a": ' + b"[" * 100_000, "nested too deeply"),
        (b"openapi: 3.0.0\npaths:\n\t/a: {}", "Line 3 is indented with a tab"),
        (b'{"openapi": "3.0.0",\n "paths": {', "JSON at line 2"),
        (b"a: !!python/object/apply:os.getpid []", "isn't an OpenAPI file"),
        (b"// Ours\n" + file_with(), "begins with “//”"),
        (b"", "isn't an OpenAPI file"),
        (b'{"swaggerVersion": "1.2"}', "version is 1.2"),
        (file_with(paths={}), "no operations"),
        (file_with(paths={f"/{n}": {"get": {}} for n in range(3001)}), "limit is 3,000"),
        (b" " * 20_000_001, "limit of 20 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(Refusal, match=cause):
        read_api(data)


@pytest.mark.parametrize(
    ("parts", "address"),
    [
        (
            {"servers": [{"url": "https://{at}.example/v1/", "variables": {"at": {"default": "eu"}}}]},
            "https://eu.example/v1",
        ),
        ({"servers": [{"url": "//api.example"}]}, "https://api.example"),
        ({"servers": [{"url": "./v2"}]}, "/v2"),
        ({}, ""),
        (
            {"version": "2.0", "host": "a.example", "basePath": "/v1", "schemes": ["http", "https"]},
            "https://a.example/v1",
        ),
        ({"version": "2.0", "host": "a.example:81", "basePath": "/", "schemes": ["http"]}, "http://a.example:81"),
        ({"version": "2.0", "basePath": "/v1"}, "/v1"),
    ],
)
def test_the_address_comes_from_the_file(parts, address):
    assert read_api(file_with(**parts)).addresses == [address]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [(" ", "Give the"), ("https://{at}.example", "Fill in {at}"), ("https://a.example?key=1", "without a key")],
)
def test_a_real_operation_needs_a_whole_address(engine, store, typed, cause):
    with pytest.raises(Refusal, match=cause):
        add(engine, store, LIBRARY, typed)
    assert engine.toolbox(store).custom_tools.designs() == {}


@pytest.mark.parametrize(
    ("place", "style", "explode", "written"),
    [
        ("path", "simple", False, ["a", "a,b", "R,1,G,2"]),
        ("path", "simple", True, ["a", "a,b", "R=1,G=2"]),
        ("path", "label", False, [".a", ".a,b", ".R,1,G,2"]),
        ("path", "label", True, [".a", ".a.b", ".R=1.G=2"]),
        ("path", "matrix", False, [";c=a", ";c=a,b", ";c=R,1,G,2"]),
        ("path", "matrix", True, [";c=a", ";c=a;c=b", ";R=1;G=2"]),
        ("query", "form", False, ["c=a", "c=a,b", "c=R,1,G,2"]),
        ("query", None, None, ["c=a", "c=a&c=b", "R=1&G=2"]),
        ("query", "spaceDelimited", None, ["c=a", "c=a%20b", "c=R%201%20G%202"]),
        ("query", "pipeDelimited", None, ["c=a", "c=a%7Cb", "c=R%7C1%7CG%7C2"]),
        ("query", "deepObject", True, ["c=a", "c%5B0%5D=a&c%5B1%5D=b", "c%5BR%5D=1&c%5BG%5D=2"]),
        ("header", None, None, ["a", "a,b", "R,1,G,2"]),
        ("cookie", None, False, ["c=a", "c=a,b", "c=R,1,G,2"]),
    ],
)
def test_each_style_is_written_as_the_specification_shows(sent, place, style, explode, written):
    parameter = {
        "name": "c",
        "in": place,
        "style": style,
        "explode": explode,
        "schema": {"anyOf": [TEXT, LIST, OBJECT]},
    }
    parameters = [{name: each for name, each in parameter.items() if each is not None}]
    data = file_with({"parameters": parameters}, "/{c}" if place == "path" else "/", "get")
    requests = [sent(data, c=value) for value in ("a", ["a", "b"], {"R": "1", "G": "2"})]
    assert [each.headers["c"] or each.headers["Cookie"] or each.target.lstrip("/?") for each in requests] == written


def test_version_2_has_collection_formats_and_forms(sent):
    formats = ["csv", "ssv", "tsv", "pipes", "multi"]
    parameters = [{"name": each, "in": "query", "collectionFormat": each, **LIST} for each in formats]
    parameters += [{"name": "tags", "in": "formData", **LIST}, {"name": "note", "in": "formData", **TEXT}]
    given = dict.fromkeys([*formats, "tags"], ("a", "b")) | {"note": "c&d"}
    seen = sent(file_with({"parameters": parameters}, version="2.0"), **given)
    assert seen.target == "/things?csv=a,b&ssv=a%20b&tsv=a%09b&pipes=a%7Cb&multi=a&multi=b"
    assert (seen.headers["Content-Type"], seen.body) == ("application/x-www-form-urlencoded", b"tags=a,b&note=c%26d")
    parameters.append({"name": "scan", "in": "formData", "type": "file"})
    assert b'filename="scan.txt"' in sent(file_with({"parameters": parameters}, version="2.0"), scan="Words").body


@pytest.mark.parametrize("media_type", ["application/json", "application/x-www-form-urlencoded", "multipart/form-data"])
def test_inputs_stay_data_in_every_kind_of_body(sent, site, media_type):
    parameters = [
        {"name": "page[after]", "in": "query", "schema": TEXT},
        {"name": "where", "in": "query", "content": {"application/json": {"schema": OBJECT}}},
    ]
    schema = {"type": "object", "properties": {"note": TEXT, "tags": LIST}}
    data = file_with(body(schema, media_type) | {"parameters": parameters})
    fields = {"note": ODD, "tags": ["a", ODD]}
    read = Validator(data, site.address).read(sent(data, page_after=ODD, where={"R": ODD}, **fields))
    assert (list(read.errors), read.body) == ([], fields)
    assert read.parameters.query == {"page[after]": ODD, "where": {"R": ODD}}


def test_an_input_cant_lead_to_another_path_or_add_a_header(connected, site, sent):
    data = file_with({"parameters": [{"name": "X-Note", "in": "header", "schema": TEXT}]}, "/a/{undeclared}/b")
    assert [unquote(each) for each in sent(data, undeclared=ODD).target.split("/")] == ["", "a", ODD, "b"]
    engine, store = connected()
    [tool] = add(engine, store, data, site.address)
    for wrong in ({"undeclared": ".."}, {"undeclared": ""}, {"undeclared": "a", "X-Note": "a\r\nX-Admin: 1"}):
        assert try_tool(engine, store, tool, **wrong)[0].status == "invalid"


def test_a_list_a_text_or_a_choice_of_objects_is_one_input(sent):
    assert json.loads(sent(file_with(body(LIST)), body=["a", "b"]).body) == ["a", "b"]
    assert [sent(file_with(body(OBJECT), method=each)).body for each in ("get", "post")] == [b"", b"{}"]
    seen = sent(file_with(body(OBJECT, "application/xml")), body="<R>é</R>")
    assert (seen.headers["Content-Type"], seen.body.decode()) == ("application/xml", "<R>é</R>")
    subtypes = {name: {"allOf": [ref("Pet"), {"required": [name], "properties": {name: TEXT}}]} for name in "ab"}
    data = file_with(body(ref("Pet")), components={"schemas": subtypes | {"Pet": {"oneOf": [ref("a"), ref("b")]}}})
    assert json.loads(sent(data, body={"b": "x"}).body) == {"b": "x"}
    assert [each["required"] for each in inputs_of(data)["properties"]["body"]["anyOf"]] == [["a"], ["b"]]


def test_a_huge_web_of_schemas_gives_a_small_one_that_providers_take():
    schemas = {f"S{n}": {"properties": {f"p{k}": ref(f"S{(n + k) % 200}") for k in range(30)}} for n in range(200)}
    schemas["S0"]["properties"] |= {"list": {"type": "array"}, "odd": {"type": "int", "required": True, "enum": {}}}
    shown = inputs_of(file_with(body(ref("S0")), components={"schemas": schemas}))
    Draft202012Validator.check_schema(shown)
    assert (len(json.dumps(shown)) < 13_000, "$ref" in json.dumps(shown), len(shown["properties"])) == (True, False, 32)
    assert shown["properties"]["list"] == {"type": "array", "items": {}}


def test_every_operation_gets_a_name_of_its_own(engine, store):
    ids = [None, "list", "List", "x" * 90 + "a", "x" * 90 + "b", "pets/get one", "2fa", "список", "calculator"]
    paths = {f"/{n}/{{id}}": {"get": {"operationId": each}} for n, each in enumerate(ids)}
    names = [tool.name for tool in add(engine, store, file_with(paths=paths))]
    assert names[:3] + names[5:7] + names[8:] == [
        "get_0_id",
        "list",
        "List_2",
        "pets_get_one",
        "get_2fa",
        "calculator_2",
    ]
    assert (len(set(names)), all(len(each) <= 64 and each.isascii() for each in names)) == (len(ids), True)
    assert [tool.name for tool in add(engine, store, file_with(paths=paths))] == names


def test_another_service_with_the_same_title_doesnt_take_the_first_ones_place(engine, store):
    first, second = (
        file_with(paths={path: {"get": {}} for path in ("/health", f"/{each}", f"/{each}/1")}) for each in "ab"
    )
    add(engine, store, first)
    custom_tools = engine.toolbox(store).custom_tools
    assert distinct(custom_tools, read_api(first)).title == "Things"
    assert {each.design.api for each in distinct(custom_tools, read_api(second)).operations} == {"Things 2"}


def test_too_many_operations_are_refused_whole(engine, store):
    with pytest.raises(Refusal, match="room for 50"):
        add(engine, store, file_with(paths={f"/{n}": {"get": {}} for n in range(51)}))
    assert engine.toolbox(store).custom_tools.designs() == {}


def test_thousands_of_operations_with_one_id_get_names_of_their_own():
    data = file_with(paths={f"/{n}": {"post": body(OBJECT) | {"operationId": "same"}} for n in range(3000)})
    assert len({each.design.name for each in read_api(data).operations}) == 3000


@pytest.mark.parametrize(
    ("scheme", "where", "written"),
    [
        ({"type": "apiKey", "in": "header", "name": "X-Key"}, "X-Key", f"me:{SECRET}"),
        ({"type": "apiKey", "in": "query", "name": "key"}, "key", f"me:{SECRET}"),
        ({"type": "apiKey", "in": "cookie", "name": "id"}, "Cookie", f"id=me:{SECRET}"),
        ({"type": "http", "scheme": "Bearer"}, "Authorization", f"Bearer me:{SECRET}"),
        ({"type": "oauth2", "flows": {}}, "Authorization", f"Bearer me:{SECRET}"),
        (
            {"type": "http", "scheme": "basic"},
            "Authorization",
            "Basic " + base64.b64encode(f"me:{SECRET}".encode()).decode(),
        ),
    ],
)
def test_a_secret_reaches_its_service_and_nothing_else(connected, site, tmp_path, scheme, where, written):
    engine, store = connected(allowed_hosts=f"{site.host}, localhost")
    site.pages["/things"] = Page(status=302, headers=[("Location", f"http://localhost:{site.server_port}/other")])
    site.pages["/other"] = Page(f"Wrong: {written} or me:{SECRET}", 401)
    data = file_with(method="get", security=[{"one": []}], components={"securitySchemes": {"one": scheme}})
    [tool] = add(engine, store, data, site.address, f"me:{SECRET}")
    result, _ = try_tool(engine, store, tool)
    assert [each.headers[where] or each.query.get(where) for each in site.seen] == [written, None]
    roster = engine.roster(store)
    kept = [result.content.encode(), tool.announce({}).encode(), export_agent(roster, roster.made_for("A", [tool.id]))]
    kept += [file.read_bytes() for file in tmp_path.iterdir()]
    assert "[secret]" in result.content
    assert not any(b"s3cret" in each or written.split()[-1].encode() in each for each in kept)
    [moved] = add(engine, store, data, f"http://localhost:{site.server_port}", "")
    assert "Enter it again" in try_tool(engine, store, moved)[0].content
    engine.toolbox(store).custom_tools.delete(tool.id)
    assert engine.toolbox(store).custom_tools.services.secrets == {}


def test_any_one_way_to_sign_in_will_do_and_a_model_is_never_asked_for_a_key(connected, site):
    engine, store = connected()
    schemes = {"a": {"type": "http", "scheme": "basic"}, "b": {"type": "apiKey", "in": "header", "name": "X-B"}}
    parameters = [{"name": name, "in": "query", "schema": TEXT} for name in ("api_key", "page_token")]
    operation = {"parameters": parameters, "security": [{"a": []}, {"b": []}]}
    paths = {
        "/a": {"get": operation},
        "/open": {"get": {"security": []}},
        "/far": {"get": operation | {"servers": [{"url": f"http://localhost:{site.server_port}"}]}},
    }
    data = file_with(paths=paths, components={"securitySchemes": schemes}, servers=[{"url": site.address}])
    tools = add(engine, store, data, site.address, titles=["API key (header X-B)", "API key (query api_key)"])
    assert list(tools[0].parameters["properties"]) == ["page_token"]
    results = [try_tool(engine, store, tool)[0] for tool in tools]
    arrived = [(each.headers["X-B"], each.headers["Authorization"], each.query) for each in site.seen]
    assert arrived == [(SECRET, None, {"api_key": SECRET}), (None, None, {})]
    assert "Enter it again" in results[2].content


def test_the_address_guard_holds_and_says_what_to_set(connected, site):
    engine, store = connected(allowed_hosts="")
    result, _ = try_tool(engine, store, add(engine, store, LIBRARY, site.address)[0], id=1)
    assert (f"adds {site.host} to TOOLGLASS_ALLOWED_HOSTS" in result.content, site.seen) == (True, [])


def test_a_pretend_operation_gives_the_example_or_says_that_it_is_made_up(engine, store):
    look_up, change, loans = add(engine, store, LIBRARY)
    assert (look_up.label, look_up.sends_to, look_up.needs, change.changes) == ("Pretend", None, None, True)
    assert try_tool(engine, store, look_up, id=1)[0].content.endswith('"on": "yes", "7": 1.5} (pretend)')
    made_up, _ = try_tool(engine, store, change, id=1, title="T")
    reply = '{"shelf": "sample", "id": "sample", "title": "sample", "price": 1.5}'
    assert made_up.content == f"{reply} (pretend: made-up values)"
    assert "made-up" in made_up.sentence
    assert try_tool(engine, store, loans)[0].content == "It answered with status 204, and no text. (pretend)"


def test_the_answer_check_counts_a_pretend_replys_rows(engine, store):
    reply = {"content": {"application/json": {"example": [{"name": name} for name in ("Rex", "Tom", "Bo")]}}}
    [tool] = add(engine, store, file_with({"responses": {"200": reply}}, method="get"))
    asked = turn("Which pets?", step("pets", try_tool(engine, store, tool)[0].content))
    assert mistakes(asked, "There are «2» pets.") == mistakes(asked, "There are 3 pets.") == []


def test_an_agent_is_exported_and_imported_with_its_operations(connected, site):
    engine, store = connected()
    tools, other = add(engine, store, LIBRARY, site.address), engine.roster(engine.store("other"))
    roster = engine.roster(store)
    agent = roster.made_for("Library", [tool.id for tool in tools])
    assert [agent.use_of(tool).asks_first for tool in agent.tools] == [False, True, False]
    import_agent(other, export_agent(roster, agent))
    agent_id, notes = import_agent(other, export_agent(roster, agent))
    imported = other.find(agent_id)
    assert (imported.tool_definitions, len(other.toolbox.custom_tools.designs())) == (agent.tool_definitions, 3)
    assert all(imported.use_of(tool).asks_first for tool in imported.tools)
    assert "Enter the secret of “Look up a book” on the Tools page." in notes
    assert "Enter it again" in try_tool(engine, engine.store("other"), imported.tools[0], id=1)[0].content


def in_path(**more):
    return {"parameters": [{"name": "name", "in": "path", "required": True, "schema": TEXT} | more]}


@pytest.mark.parametrize(
    ("path", "more", "target"),
    [
        ("/v1/{+name}", {}, "/v1/shelves/a%20b"),
        ("/v1/{name+}", {}, "/v1/shelves/a%20b"),
        ("/v1/{name=shelves/*}:move", {}, "/v1/shelves/a%20b:move"),
        ("/v1/{name}", {"x-ms-skip-url-encoding": True}, "/v1/shelves/a%20b"),
        ("/v1/{name}", {"schema": TEXT | {"pattern": "shelves/[^/]+"}}, "/v1/shelves/a%20b"),
        ("/v1/{name}", {"schema": TEXT | {"pattern": "[^/]+"}}, "/v1/shelves%2Fa%20b"),
        ("/v1/:name", {}, "/v1/shelves%2Fa%20b"),
    ],
)
def test_an_input_keeps_its_slashes_only_where_the_file_says_so(sent, path, more, target):
    assert sent(file_with(in_path(**more), path), name="shelves/a b").target == target


def test_an_input_of_several_segments_cant_leave_its_place(connected, site):
    engine, store = connected()
    site.pages["*"] = {"ok": True}
    for path, name in [("/v1/{+name}", "a/../../b"), ("/v1/{+name}", "a//b"), ("/v2/{name=shelves/*}", "users/1")]:
        [tool] = add(engine, store, file_with(in_path(), path), site.address)
        assert try_tool(engine, store, tool, name=name)[0].status != "ok"
    assert site.seen == []


def test_vendors_paths_and_kinds_of_json(sent):
    assert sent(file_with(body(OBJECT, "application/x-amz-json-1.1")), R="1").body == b'{"R": "1"}'
    kinds = ["application/json-patch+json", "application/merge-patch+json"]
    patch = {"consumes": kinds, "parameters": [{"name": "body", "in": "body", "schema": OBJECT}]}
    assert sent(file_with(patch, version="2.0"), R="1").headers["Content-Type"] == kinds[1]
    apart = {"paths": {}, "x-ms-paths": {"/things?op=list": {"get": {}}}}
    assert sent(file_with(version="2.0", **apart)).target == "/things?op=list"
