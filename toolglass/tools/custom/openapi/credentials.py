"""Which secrets an operation needs, from its file's security schemes."""

import re
from typing import Any

from pydantic import ValidationError

from toolglass.refusal import Refusal
from toolglass.tools.custom.openapi.request import Credential
from toolglass.tools.custom.openapi.spec import Part, Spec, line, mapping, sequence

MAX_SIGN_INS = 10
# Many files list their key among the parameters. A page's token or an idempotency key is no secret.
KEY_NAME = re.compile(
    r"authorization|appid|(.*[-_])?(api[-_]?(key|token|secret)|(access|auth|private)[-_]?(key|token)"
    r"|subscription[-_]?key|client[-_]?secret)",
    re.IGNORECASE,
)


def sign_ins(spec: Spec, operation: Part, listed: list[Credential]) -> tuple[tuple[Credential, ...], ...]:
    """Return the sets of credentials that an operation takes. `listed` are those among its parameters."""
    schemes = _schemes(spec)
    wanted = operation.get("security", spec.root.get("security"))
    if wanted is None:
        # A file that says nothing often describes a service that needs a token all the same.
        offered = [_credential(spec, each) for each in list(schemes.values())[:MAX_SIGN_INS]]
        usual = offered if schemes or listed else [Credential(kind="bearer")]
        ways = [[each.model_copy(update={"is_optional": True})] for each in usual if each]
    else:
        named = (list(mapping(each))[:MAX_SIGN_INS] for each in sequence(wanted)[:MAX_SIGN_INS])
        found = [[_credential(spec, schemes.get(name)) for name in names] for names in named]
        ways = [list(filter(None, each)) for each in found if all(each)]
        if found and not ways:
            raise Refusal("It signs in in a way that Toolglass can't: with neither a key, a token nor a password.")
    # A parameter that repeats a scheme is that scheme, and is needed only as far as the scheme is.
    known = {each.name.casefold() for way in ways for each in way}
    more = [each for each in listed[:MAX_SIGN_INS] if each.name.casefold() not in known]
    return tuple(dict.fromkeys((*way, *more) for way in ways or [[]]))


def as_credential(spec: Spec, parameter: Part) -> Credential | None:
    """Return the credential that a parameter carries, if it does. A model must never be asked for one."""
    name, place = line(parameter.get("name"), 100), parameter.get("in")
    if place not in ("header", "query", "cookie"):
        return None
    keys = (mapping(each) for each in _schemes(spec).values())
    is_a_scheme = any(each.get("in") == place and line(each.get("name"), 100).lower() == name.lower() for each in keys)
    if name and (is_a_scheme or KEY_NAME.fullmatch(name)):
        return Credential(kind=place, name=name, is_optional=parameter.get("required") is not True)
    return None


def _schemes(spec: Spec) -> Part:
    root = spec.root
    return mapping(root.get("securityDefinitions") or mapping(root.get("components")).get("securitySchemes"))


def _credential(spec: Spec, written: Any) -> Credential | None:
    if written is None:
        # The file names a scheme that it doesn't define, so the visitor gives the whole header.
        return Credential(kind="header")
    try:
        scheme = spec.resolve(written)
        match line(scheme.get("type"), 20).lower(), line(scheme.get("scheme"), 20).lower():
            case "apikey", _ if scheme.get("in") in ("header", "query", "cookie"):
                return Credential(kind=scheme["in"], name=line(scheme.get("name"), 100))
            case ("basic", _) | ("http", "basic"):
                return Credential(kind="basic")
            case ("oauth2" | "openidconnect", _) | ("http", "bearer"):
                return Credential(kind="bearer")
            case "http", other if other not in ("digest", "negotiate", "ntlm"):
                return Credential(kind="header")
    except (Refusal, ValidationError):
        return None
    return None
