"""A pretend email tool. What it “sends” goes into the visitor's outbox, and nowhere else."""

from typing import Annotated, Any

from pydantic import Field

from toolglass.fields.field import SHAPES
from toolglass.refusal import Refusal
from toolglass.storage.store import Store
from toolglass.storage.visitor_items import VisitorItems
from toolglass.text import shorten, well_formed
from toolglass.tools.caller import caller
from toolglass.tools.function import Arguments, tool
from toolglass.tools.tool import Tool

MAX_EMAILS = 100


def outbox(store: Store) -> list[dict[str, str]]:
    """Return a visitor's pretend emails, newest first."""
    return list(VisitorItems(store, "email").get("outbox") or [])


@tool
async def send_email(
    to: Annotated[str, Field(description="An email address", max_length=254)],
    subject: Annotated[str, Field(max_length=200)],
    body: Annotated[str, Field(max_length=10_000)],
) -> tuple[str, list[dict[str, str]]]:
    """Write and send an email."""
    email = {"To": well_formed(to.strip()), "Subject": well_formed(subject), "Message": well_formed(body)}

    def add(emails: list[Any]) -> None:
        emails[:] = [email, *emails[: MAX_EMAILS - 1]]

    caller().sample_data("email").change("outbox", [], add)
    return f"The email to {email['To']} is in the pretend outbox. No real email was sent.", [email]


def _check(given: Arguments) -> None:
    if not SHAPES["email"][1].fullmatch(given["to"].strip()):
        raise Refusal(f"“{shorten(given['to'], 60)}” isn't an email address")


SEND_EMAIL = Tool(
    send_email,
    "Send an email",
    lambda given, _, __: f"Put an email to {given['to']} in the outbox: “{shorten(given['subject'], 60)}”",
    toolkit="Orders",
    label="Pretend",
    changes=True,
    examples=("Write to desk@example.net that we are closed",),
    announce=lambda given: f"Put an email to {given['to']} in the pretend outbox",
    check=_check,
)
