from functools import partial

import pytest

from tests.support import KEY, make_engine
from toolglass.tools.web import Web

SERVICES = ("tavily", "duckduckgo", "open-meteo", "open-meteo-geocoding", "wikipedia", "github")


@pytest.fixture
def connected(monkeypatch, tmp_path, site):
    """Makes an engine whose every outside service, and whose provider, is the loopback site."""
    engines = []

    def connected(patience=1, **settings):
        usual = {"service_urls": dict.fromkeys(SERVICES, site.address), "allowed_hosts": site.host}
        usual |= {"OPENAI_BASE_URL": site.address, "OPENAI_API_KEY": KEY, "speech_model": "speaker"}
        monkeypatch.setattr("toolglass.engine.Web", partial(Web, patience=patience))
        engines.append(engine := make_engine(tmp_path, **usual | settings))
        return engine, engine.store("visitor")

    yield connected
    for engine in engines:
        engine.close()
