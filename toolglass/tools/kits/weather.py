"""Sample weather for a few cities."""

from typing import Annotated, Any

from toolglass.text import shorten
from toolglass.tools.function import tool
from toolglass.tools.tool import Tool

SAMPLE = " (sample data)"
# Each city with its temperature in °C, its sky, and the other names that it goes by.
CITIES = {
    "Delhi": (38, "sunny", ["new delhi"]),
    "Mumbai": (29, "humid", ["bombay"]),
    "Bangalore": (24, "partly cloudy", ["bengaluru"]),
    "Chennai": (33, "hot and humid", ["madras"]),
    "London": (15, "light rain", []),
    "Paris": (18, "overcast", []),
    "San Francisco": (16, "foggy", ["sf", "san fran"]),
    "New York": (22, "clear", ["ny", "nyc", "new york city"]),
    "Tokyo": (20, "breezy", []),
    "Sydney": (26, "sunny", []),
}


@tool
async def get_weather(city: Annotated[str, "The city's full name"]) -> str:
    """Get the weather in one city now: how hot or cold it is, and whether it rains."""
    asked = " ".join(city.partition(",")[0].replace(".", "").casefold().split())
    for name, (temperature, sky, other_names) in CITIES.items():
        if asked in (name.casefold(), *other_names):
            return f"{name}: {temperature} °C, {sky}{SAMPLE}"
    return f"There is no sample weather for “{shorten(city, 60)}”. The cities that have some: {', '.join(CITIES)}."


def _describe(arguments: dict[str, Any], result: str, _artifact: Any) -> str:
    if result.endswith(SAMPLE):
        return f"Looked up the weather in {result.removesuffix(SAMPLE)}"
    return f"Found no weather for “{shorten(arguments['city'], 60)}”"


WEATHER = Tool(get_weather, "Weather", _describe, examples=("Is it windy in Oslo?",), label="Sample data")
