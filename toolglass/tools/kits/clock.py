"""The date and time."""

from datetime import datetime
from functools import cache
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

from toolglass.refusal import Refusal
from toolglass.text import shorten
from toolglass.tools.caller import caller
from toolglass.tools.function import tool
from toolglass.tools.tool import Tool


@tool
async def get_datetime(
    timezone: Annotated[str | None, '"local", or the IANA time zone of a city or country that the user names'] = None,
) -> str:
    """Get the current date, time and day of the week. For the time in another place, give its time zone."""
    asked = (timezone or "").strip()
    # Small models like to fill in every input. With no word for the user's own zone, they write UTC.
    if asked.casefold() in ("", "local"):
        asked = caller().timezone
    zone = _zones().get(asked.casefold().replace(" ", "_"))
    if zone is None:
        raise Refusal(f"There is no time zone “{shorten(asked, 60)}”. Zones have names such as Asia/Kolkata.")
    now = datetime.now(ZoneInfo(zone))
    return f"{now:%A}, {now.day} {now:%B %Y, %H:%M} ({zone})"


@cache
def _zones() -> dict[str, str]:
    """Return the time zones by name and by city, in lower case."""
    zones = sorted(available_timezones())
    by_city = {zone.rpartition("/")[2].casefold(): zone for zone in zones if not zone.startswith("Etc/")}
    return by_city | {zone.casefold(): zone for zone in zones}


CLOCK = Tool(
    get_datetime,
    "Date and time",
    lambda _arguments, result, _artifact: f"Read the clock: {result}",
    examples=("Is it still Monday?",),
)
