"""Saving an API's operations as a visitor's tools, with its address and its secrets."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from toolglass.addresses import checked_address
from toolglass.refusal import Refusal
from toolglass.text import counted, shorten
from toolglass.tools.custom.custom_tools import MAX_CUSTOM_TOOLS, CustomTools, checked_secret
from toolglass.tools.custom.openapi.api import Api
from toolglass.tools.custom.openapi.design import OperationDesign


@dataclass(frozen=True)
class ApiSettings:
    """What a visitor chose for an API."""

    is_pretend: bool
    address: str = ""
    """As it was typed."""
    secrets: Mapping[str, str] = field(default_factory=dict, repr=False)
    """By each credential's title. An empty one keeps what was entered before."""


def whole_address(typed: str, in_file: str) -> str:
    """Return the address that requests begin with. A host alone gets the path, if that is all that the file gives."""
    if not (typed := typed.strip().rstrip("/")):
        raise Refusal("Give the service's address, or choose Pretend.")
    if variable := re.search(r"\{[^{}]*\}", typed):
        raise Refusal(f"Fill in {shorten(variable[0], 40)} in the address.")
    if "@" in typed or "?" in typed or "#" in typed:
        raise Refusal("Give the address without a key, a password or anything after “?” or “#”. It would be saved.")
    url = checked_address(typed)
    return str(url).rstrip("/") + (in_file if in_file.startswith("/") and url.path == "/" else "")


def operations_of(custom_tools: CustomTools, api: str) -> dict[str, OperationDesign]:
    designs = custom_tools.designs().items()
    return {key: each for key, each in designs if isinstance(each, OperationDesign) and each.api == api}


def distinct(custom_tools: CustomTools, api: Api) -> Api:
    """Return an API under a title that no other service's tools have. Many files keep their generator's title.

    Saved tools are this API's if the file has most of their operations.
    """
    offered = {(each.design.method, each.design.path) for each in api.operations}

    def fits(title: str) -> bool:
        saved = [(each.method, each.path) for each in operations_of(custom_tools, title).values()]
        return not saved or sum(each in offered for each in saved) > len(saved) / 2

    title = next(filter(fits, (api.title if number == 1 else f"{api.title} {number}" for number in count(1))))
    operations = [replace(each, design=each.design.model_copy(update={"api": title})) for each in api.operations]
    return replace(api, title=title, operations=operations)


def save_operations(
    custom_tools: CustomTools, designs: Sequence[OperationDesign], in_file: str, settings: ApiSettings
) -> list[str]:
    """Save some operations of one API, and return their ids. Those that were saved before are updated.

    `in_file` is the address that the file gives for the API as a whole.
    """
    if not designs:
        raise Refusal("Tick at least one operation.")
    saved = operations_of(custom_tools, designs[0].api)
    ids = {(each.method, each.path): key for key, each in saved.items()}
    earlier = [ids.pop((each.method, each.path), None) for each in designs]
    if (new := earlier.count(None)) > (room := MAX_CUSTOM_TOOLS - len(custom_tools.designs())):
        raise Refusal(
            f"That is {counted(new, 'new tool')}, and the limit of {MAX_CUSTOM_TOOLS} tools of your own leaves room "
            f"for {room}. Tick fewer, or delete some tools first."
        )
    secrets = {title: checked_secret(secret) for title, secret in settings.secrets.items()}
    address = "" if settings.is_pretend else whole_address(settings.address, in_file)
    designs = [_connected(each, in_file, address) for each in designs]
    custom_tools.store.reserve(sum(len(each.model_dump_json()) for each in designs))
    keys = []
    for key, design in zip(earlier, designs, strict=True):
        name = saved[key].name if key else custom_tools.free_name(design.name)
        keys.append(custom_tools.save(design.model_copy(update={"name": name}), key))
    # A secret goes only to the address that the visitor saw beside it.
    for design in (each for each in designs if address and f"{address}/".startswith(f"{each.origin}/")):
        for title, credential in design.credentials.items():
            if secret := secrets.get(title):
                custom_tools.services.secrets[design.secret_key(custom_tools.store.visitor, credential)] = secret
    return keys


def _connected(design: OperationDesign, in_file: str, address: str) -> OperationDesign:
    """Return an operation at the visitor's address, or as pretend if there is none."""
    if not address:
        return design.model_copy(update={"is_pretend": True})
    if design.address != in_file and design.address.startswith("/"):
        address = design.model_copy(update={"address": address}).origin + design.address
    elif design.origin and address == in_file:
        # It may have a server of its own. If the visitor chose another address, such as a test server's, all go there.
        address = design.address
    connected = design.model_copy(update={"address": address, "is_pretend": False})
    if not connected.origin or len(address) > 1000:
        raise Refusal(f"“{shorten(address, 80)}” isn't an address such as https://api.example.com/v1.")
    return connected
