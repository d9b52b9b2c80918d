"""Reading an OpenAPI 2.0, 3.0 or 3.1 file into the operations that it offers."""

import json
import re
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, get_args

from pydantic import ValidationError

from toolglass.refusal import Refusal, first_problem
from toolglass.text import short_hash, well_formed
from toolglass.tools.custom.design import PLACEHOLDER
from toolglass.tools.custom.openapi.credentials import sign_ins
from toolglass.tools.custom.openapi.design import Method, OperationDesign
from toolglass.tools.custom.openapi.examples import example_reply, success_of
from toolglass.tools.custom.openapi.inputs import Inputs
from toolglass.tools.custom.openapi.loading import load
from toolglass.tools.custom.openapi.request import is_json
from toolglass.tools.custom.openapi.spec import Part, Spec, line, mapping, sequence, texts
from toolglass.tools.names import key_of

MAX_OPERATIONS = 3_000
MAX_SECONDS = 60
MAX_NAME_LENGTH = 50
MAX_SHOWN_DETAILS = 160


@dataclass(frozen=True)
class Operation:
    design: OperationDesign
    """It starts out as pretend, with the address that the file gives."""
    words: str
    """What a search looks in."""
    is_deprecated: bool


@dataclass(frozen=True)
class LeftOut:
    operation: str
    reason: str


@dataclass(frozen=True)
class Api:
    title: str
    addresses: list[str]
    """At least one. A file may give only a path, or "" for nothing."""
    operations: list[Operation] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    def search(self, query: str) -> list[Operation]:
        wanted = query.casefold().split()
        return [each for each in self.operations if all(word in each.words for word in wanted)]


def read_api(data: bytes) -> Api:
    """Read a file. An operation that can't be used is left out, and the others are kept."""
    deadline = time.thread_time() + MAX_SECONDS
    spec = Spec(_checked_root(load(data)))
    title = line(mapping(spec.root.get("info")).get("title"), 50) or "Untitled"
    api = Api(title, _addresses(spec, spec.root) or [""])
    listed = list(_operations(spec, api.left_out))
    if len(listed) > MAX_OPERATIONS:
        raise Refusal(
            f"It has {len(listed):,} operations, and the limit is {MAX_OPERATIONS:,}. Ask for a smaller file."
        )
    names: Counter[str] = Counter()
    for method, path, path_item, operation in listed:
        if time.thread_time() > deadline:
            raise Refusal(f"Reading it took over {MAX_SECONDS} seconds, which is the limit. Ask for a smaller file.")
        name = _free_name(method, path, operation, names)
        try:
            api.operations.append(_operation(api, spec, name, method, path, path_item, operation))
        except (Refusal, ValidationError, RecursionError) as error:
            api.left_out.append(LeftOut(f"{method} {line(path, 120)}", _reason(error)))
    if not api.operations:
        first = "".join(f" {each.operation}: {each.reason}" for each in api.left_out[:1])
        raise Refusal(f"None of its operations can be used.{first}" if first else "It has no operations under “paths”.")
    return api


def _checked_root(root: Any) -> Part:
    version = line(
        mapping(root).get("openapi") or mapping(root).get("swagger") or mapping(root).get("swaggerVersion"), 20
    )
    if not version:
        raise Refusal("It isn't an OpenAPI file, which has a line such as “openapi: 3.1.0” or “swagger: 2.0”.")
    if not version.startswith(("2", "3")):
        raise Refusal(f"Its version is {version}, and Toolglass reads OpenAPI 2.0, 3.0 and 3.1.")
    return mapping(root)


def _operations(spec: Spec, left_out: list[LeftOut]) -> Iterator[tuple[Method, str, Part, Part]]:
    # Azure's files have a separate list for paths that differ only by their query.
    for path, written in (mapping(spec.root.get("paths")) | mapping(spec.root.get("x-ms-paths"))).items():
        if path.startswith("x-"):
            continue
        try:
            path_item = spec.resolve(written)
        except Refusal as refusal:
            left_out.append(LeftOut(line(path, 120), str(refusal)))
            continue
        for method, operation in path_item.items():
            if method.upper() in get_args(Method):
                yield method.upper(), well_formed(path), path_item, mapping(operation)  # type: ignore[misc]


def _operation(api: Api, spec: Spec, name: str, method: Method, path: str, path_item: Part, written: Part) -> Operation:
    operation = spec.resolve(written)
    # A fragment only tells apart two entries for one path.
    path = "/" + path.partition("#")[0].strip().removeprefix("/").replace(" ", "%20")
    inputs = Inputs(spec)
    path = inputs.read(path, path_item, operation)
    status, content = success_of(spec, operation)
    summary = line(operation.get("summary"), 300)
    details = line(operation.get("description"), 600)
    title = summary.removesuffix(".") or _in_words(name)
    addresses = _addresses(spec, operation) or _addresses(spec, path_item) or api.addresses
    design = OperationDesign(
        name=name,
        description=_description(summary, details) or f"{title} ({method} {line(path, 200)})",
        api=api.title,
        title=line(title, 64),
        method=method,
        address=api.addresses[0] if api.addresses[0] in addresses else addresses[0],
        path=path,
        input_schema=json.dumps(inputs.schema(), ensure_ascii=False, separators=(",", ":")),
        parameters=inputs.parameters,
        body_type=inputs.body_type,
        reply_type=next((each for each in content if is_json(each) and "*" not in each and each.isascii()), ""),
        sign_ins=sign_ins(spec, operation, inputs.credentials),
        example=example_reply(spec, status, content),
    )
    words = " ".join([name, title, method, path, summary, details, *texts(operation.get("tags"))[:10]]).casefold()
    return Operation(design, words, operation.get("deprecated") is True)


def _description(summary: str, details: str) -> str:
    """Join an operation's two texts. Pages show the first paragraph, so long details go in a second."""
    if not (summary and details):
        return summary or details
    summary = summary.removesuffix(".")
    if len(details) > MAX_SHOWN_DETAILS:
        return f"{summary}.\n\n{details}"
    return details if details.startswith(summary) else f"{summary}. {details}"


def _addresses(spec: Spec, part: Part) -> list[str]:
    if spec.is_swagger:
        if part is not spec.root:
            return []
        host, base = line(part.get("host"), 300).rstrip("/"), line(part.get("basePath"), 300).strip("/")
        schemes = texts(part.get("schemes"))
        scheme = "http" if "http" in schemes and "https" not in schemes else "https"
        found = [f"{scheme}://{host}/{base}" if host and "://" not in host else f"{host}/{base}"]
    else:
        found = [_server_address(mapping(each)) for each in sequence(part.get("servers"))[:20]]
    return list(dict.fromkeys(each.rstrip("/") for each in found))


def _server_address(server: Part) -> str:
    def default(variable: re.Match[str]) -> str:
        declared = mapping(mapping(server.get("variables")).get(variable[1]))
        return line(declared["default"], 200) if "default" in declared else variable[0]

    address = PLACEHOLDER.sub(default, line(server.get("url"), 500))[:1000]
    if address.startswith("//") or re.match(r"[\w-]+(\.[\w-]+)*\.[a-z]{2,}(:\d+)?(/|$)", address):
        return f"https://{address.removeprefix('//')}"
    return address if "://" in address or address.startswith("{") else "/" + address.lstrip("./")


def _free_name(method: str, path: str, operation: Part, taken: Counter[str]) -> str:
    """Choose a name that every provider takes and no earlier operation has, and add it to those taken."""
    whole = line(operation.get("operationId"), 300) or re.sub(r"\W+", "_", f"{method.lower()} {line(path, 300)}")
    name = key_of(whole) if whole[0].isalpha() else key_of(f"{method.lower()} {whole}")
    if len(name) > MAX_NAME_LENGTH:
        name = f"{name[: MAX_NAME_LENGTH - 7]}_{short_hash(whole)}"
    stem = name[: MAX_NAME_LENGTH - 5]
    while name.casefold() in taken:
        taken[stem.casefold()] = max(taken[stem.casefold()], 1) + 1
        name = f"{stem}_{taken[stem.casefold()]}"
    taken[name.casefold()] = 1
    return name


def _in_words(name: str) -> str:
    return " ".join(re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[_-]", " ", name).split()).capitalize()


def _reason(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return f"Toolglass can't use it: {first_problem(error)}."
    return str(error) if isinstance(error, Refusal) else "Its inputs or its reply are nested too deeply."
