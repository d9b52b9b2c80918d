"""The limit on wrong passwords, behind Uvicorn as the Compose file sets it up. No socket is opened."""

import re
from ipaddress import ip_address

import pytest
import uvicorn
import yaml
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from tests.support import ROOT
from toolglass.server.password import PasswordGate

COMPOSE = yaml.safe_load((ROOT / "compose.yaml").read_text("utf-8"))
GATEWAY = COMPOSE["networks"]["default"]["ipam"]["config"][0]["gateway"]
PAUSED_AFTER_TEN = [401] * 10 + [429]


@pytest.fixture
def guess(monkeypatch):
    setting = COMPOSE["services"]["toolglass"]["environment"]["FORWARDED_ALLOW_IPS"]
    monkeypatch.setenv("FORWARDED_ALLOW_IPS", re.fullmatch(r"\$\{FORWARDED_ALLOW_IPS:-(.+)\}", setting)[1])
    config = uvicorn.Config(PasswordGate(PlainTextResponse("The app"), "right"), log_config=None, ws="none")
    config.load()

    def guess(sender, forwarded_for):
        browser = TestClient(config.loaded_app, client=(sender, 1), headers={"X-Forwarded-For": forwarded_for})
        return browser.post("/", data={"password": "wrong"}).status_code

    return guess


def test_each_visitor_behind_the_proxy_has_a_limit_of_their_own(guess, caplog):
    # A proxy adds the real address after whatever the visitor's own header said.
    assert [guess(GATEWAY, f"198.51.100.{n}, 203.0.113.1") for n in range(11)] == PAUSED_AFTER_TEN
    assert guess(GATEWAY, "203.0.113.2") == 401
    assert "FORWARDED_ALLOW_IPS" not in caplog.text


def test_the_header_is_ignored_from_any_other_sender_and_the_log_says_so(guess, caplog):
    neighbour = str(ip_address(GATEWAY) + 1)
    assert [guess(neighbour, f"203.0.113.{n}") for n in range(11)] == PAUSED_AFTER_TEN
    assert caplog.text.count(f"Passwords from {neighbour} are paused") == 1
