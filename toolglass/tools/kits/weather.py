"""Sample weather for a few cities."""

from dataclasses import dataclass
from typing import Annotated, Any

from toolglass.text import shorten
from toolglass.tools.function import tool
from toolglass.tools.tool import Details, Tool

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


@dataclass(frozen=True)
class Weather(Details):
    place: str
    conditions: str


@tool
async def get_weather(city: Annotated[str, "The city's full name"]) -> tuple[str, Weather | None]:
    """Get the weather in one city now: how hot or cold it is, and whether it rains."""
    asked = " ".join(city.partition(",")[0].replace(".", "").casefold().split())
    for name, (temperature, sky, other_names) in CITIES.items():
        if asked in (name.casefold(), *other_names):
            conditions = f"{temperature} °C, {sky}"
            return f"{name}: {conditions} (sample data)", Weather(name, conditions)
    known = ", ".join(CITIES)
    return f"There is no sample weather for “{shorten(city, 60)}”. The cities that have some: {known}.", None


def describe_weather(arguments: dict[str, Any], _result: str, weather: Weather | None) -> str:
    if weather:
        return f"Looked up the weather in {weather.place}: {weather.conditions}"
    return f"Found no weather for “{shorten(arguments['city'], 60)}”"


WEATHER = Tool(get_weather, "Weather", describe_weather, examples=("Is it windy in Oslo?",), label="Sample data")
