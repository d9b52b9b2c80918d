"""Names are looked up in a fake resolver, and the only server that a request could reach is the test's own."""

import pytest

from tests.site import Page
from tests.support import try_tool
from toolglass import addresses
from toolglass.addresses import is_public

PRIVATE = "is on this computer or a private network"


def resolving(engine, answers):
    asked = []

    async def resolve(host):
        asked.append(host)
        return answers(host)

    engine.services.web.guard.resolve = resolve
    return asked


@pytest.mark.parametrize(
    "number",
    "127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1 255.255.255.255 "  # noqa: SIM905
    ":: ::1 fe80::1 fc00::1 fec0::1 ff02::1 ::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::a00:1 2002:7f00:1:: 2001::1".split(),
)
def test_these_numbers_are_not_public(number):
    assert not is_public(number)


def test_public_numbers_are():
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"]))


def test_this_computer_is_out_of_reach_under_any_name_until_the_environment_allows_it(connected, site):
    site.pages["*"] = "Inside"
    engine, store = connected(allowed_hosts="")
    for host in ("127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"):
        result, _ = try_tool(engine, store, "read_web_page", address=f"http://{host}:{site.server_port}")
        assert PRIVATE in result.content
    for address in ("file:///notes.txt", "ftp://a.example", f"http://a.example@{site.host}"):
        assert try_tool(engine, store, "read_web_page", address=address)[0].status == "invalid"
    assert site.seen == []

    engine, store = connected(allowed_hosts=f"Wiki.example:{site.server_port}")
    resolving(engine, lambda _: ["127.0.0.1"])
    assert (
        try_tool(engine, store, "read_web_page", address=f"http://wiki.example:{site.server_port}")[0].content
        == "Inside"
    )
    assert site.seen[0].headers["Host"] == f"wiki.example:{site.server_port}"


def test_a_redirect_is_checked_like_a_first_address(connected, site):
    engine, store = connected()
    resolving(engine, lambda _: ["127.0.0.1"])
    site.pages["*"] = Page(status=302, headers=[("Location", f"http://inside.example:{site.server_port}/secret")])
    for name, given in [("read_web_page", {"address": site.address}), ("get_repository", {"repository": "a/b"})]:
        assert PRIVATE in try_tool(engine, store, name, **given)[0].content
    assert [seen.target for seen in site.seen] == ["/", "/repos/a/b"]


def test_the_number_that_was_checked_is_the_one_that_is_used(connected, site, monkeypatch):
    """The test's server plays the public site, and the name then changes to another loopback number."""
    monkeypatch.setattr(addresses, "is_public", lambda number: number == "127.0.0.1")
    engine, store = connected(allowed_hosts="")
    answers = iter([["127.0.0.1"], ["::1"], ["127.0.0.1", "::1"]])
    asked = resolving(engine, lambda _: next(answers))
    site.pages["*"] = Page(status=302, headers=[("Location", "/again")])
    for _ in range(2):
        assert (
            PRIVATE
            in try_tool(engine, store, "read_web_page", address=f"http://moving.example:{site.server_port}")[0].content
        )
    assert (len(asked), [seen.target for seen in site.seen]) == (3, ["/"])
