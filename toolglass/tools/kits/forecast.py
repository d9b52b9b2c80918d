"""Live weather from Open-Meteo."""

from typing import Annotated

from pydantic import BaseModel

from toolglass.text import shorten
from toolglass.tools.caller import caller
from toolglass.tools.function import tool
from toolglass.tools.kits.weather import Weather, describe_weather
from toolglass.tools.tool import Tool
from toolglass.tools.web import Service

PLACES = Service("open-meteo-geocoding", "Open-Meteo", "https://geocoding-api.open-meteo.com")
FORECAST = Service("open-meteo", "Open-Meteo", "https://api.open-meteo.com")
# WMO's codes, each under the highest that means it.
SKIES = {0: "clear", 1: "mainly clear", 2: "partly cloudy", 3: "overcast", 48: "fog", 55: "drizzle"}
SKIES |= {57: "freezing drizzle", 65: "rain", 67: "freezing rain", 77: "snow", 82: "showers", 86: "snow showers"}
SKIES |= {99: "thunderstorm"}
OTHER_NAMES = {"usa": "us", "uk": "gb", "uae": "ae"}


class Location(BaseModel):
    name: str
    latitude: float
    longitude: float
    admin1: str = ""
    country: str = ""
    country_code: str = ""

    @property
    def title(self) -> str:
        return ", ".join(dict.fromkeys(filter(None, [self.name, self.admin1, self.country])))


class Places(BaseModel):
    results: list[Location] = []


class Now(BaseModel):
    temperature_2m: float
    weather_code: int | None
    wind_speed_10m: float


class Days(BaseModel):
    time: list[str]
    weather_code: list[int | None]
    temperature_2m_min: list[float | None]
    temperature_2m_max: list[float | None]


class Forecast(BaseModel):
    current: Now
    daily: Days


@tool
async def get_forecast(
    city: Annotated[str, "The city, and after a comma its country if the user names one"],
) -> tuple[str, Weather | None]:
    """Get the live weather in any city: now, and for today and the next two days."""
    web, (name, _, region) = caller().web, city.partition(",")
    found = (await web.request(PLACES, "/v1/search", params={"name": name.strip(), "count": 10})).read(Places).results
    region = region.rpartition(",")[2].strip().casefold()
    region = OTHER_NAMES.get(region, region)
    fitting = (
        each for each in found if region in ("", *map(str.casefold, (each.admin1, each.country, each.country_code)))
    )
    if (place := next(fitting, None)) is None:
        others = f" It knows: {'; '.join(each.title for each in found[:5])}." if found else ""
        return f"Open-Meteo knows no place “{shorten(city, 60)}”.{others}", None
    wanted = {"current": ",".join(Now.model_fields), "daily": ",".join(list(Days.model_fields)[1:])}
    where = {"latitude": place.latitude, "longitude": place.longitude, "timezone": "auto", "forecast_days": 3}
    forecast = (await web.request(FORECAST, "/v1/forecast", params=where | wanted)).read(Forecast)
    now = forecast.current
    conditions = f"{now.temperature_2m:g} °C, {_sky(now.weather_code)}, wind {now.wind_speed_10m:g} km/h"
    lines = [f"{place.title}: {conditions}"]
    for day, code, low, high in zip(*forecast.daily.model_dump().values(), strict=False):
        if low is not None and high is not None:
            lines.append(f"{day}: {low:g} to {high:g} °C, {_sky(code)}")
    return "\n".join([*lines, "Weather data by Open-Meteo.com (CC BY 4.0)"]), Weather(place.title, conditions)


def _sky(code: int | None) -> str:
    return next((sky for highest, sky in SKIES.items() if code is not None and code <= highest), "sky unknown")


LIVE_WEATHER = Tool(
    get_forecast,
    "Live weather",
    describe_weather,
    toolkit="Research",
    examples=("Will it snow in Oslo tomorrow?",),
    sends_to="Open-Meteo",
    service_note="Its free service is for non-commercial use.",
    timeout_seconds=35,
)
