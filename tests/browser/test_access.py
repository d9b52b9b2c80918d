import os
import subprocess
import sys
import time

import httpx2
import pytest
from joserfc import jwt
from joserfc.jwk import RSAKey
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.browser.app import App, button, question_box, replies, say
from tests.scripted_server import says
from tests.support import ROOT, environment, free_port

STREAMLIT_RUN = (sys.executable, "-m", "streamlit", "run", ROOT / "app.py", "--server.headless=true", "--server.port")
AS_AN_ACCOUNT = """
import encodings.idna, http.client, os, sys
os.setuid(int(sys.argv[2]))
upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
for path, headers in (("/", {}), ("/_stcore/stream", upgrade | {"Sec-WebSocket-Key": "A" * 22 + "=="})):
    connection = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
    connection.request("GET", path, headers=headers)
    print(connection.getresponse().status)
"""


def get(app, path="/", **headers):
    return httpx2.get(app.url + path, headers=headers, trust_env=False, timeout=60)


def open_socket(app, **options):
    with connect(f"ws://127.0.0.1:{app.port}/_stcore/stream", proxy=None, **options) as socket:
        assert socket.ping().wait(10)


def statuses_for_account(app, account):
    """Ask for a page and for the socket from a child process that runs as another account."""
    child = subprocess.run(
        [sys.executable, "-c", AS_AN_ACCOUNT, str(app.port), str(account)], capture_output=True, text=True, check=True
    )
    return child.stdout.split()


def test_streamlit_run_answers_only_this_computer_under_its_own_name(tmp_path):
    with App(tmp_path, environment(tmp_path / "home"), STREAMLIT_RUN) as app:
        page = get(app)
        assert page.status_code == 200
        assert "HttpOnly" in page.headers["set-cookie"]
        assert "img-src 'self'" in page.headers["content-security-policy"]
        assert get(app, Host=f"rebound.example:{app.port}").status_code == 403
        assert "toolglass_visitor" not in get(app, **{"Sec-Fetch-Dest": "iframe"}).cookies
        open_socket(app, origin=app.url)
        with pytest.raises(InvalidStatus):
            open_socket(app, origin="http://localhost:1")
        if sys.platform == "linux" and os.getuid() == 0:
            assert [statuses_for_account(app, account) for account in (0, 54321)] == [["200", "101"], ["403", "403"]]
        assert f"URL: {app.url}" in app.output.read_text()
        assert "Network URL" not in app.output.read_text()


def test_a_password_covers_every_page_and_socket_and_guessing_is_slowed(tmp_path, visit):
    with App(tmp_path, environment(tmp_path / "home", TOOLGLASS_PASSWORD="open sésame")) as app:
        assert {get(app, path).status_code for path in ("/", "/chat", "/_stcore/host-config")} == {401}
        with pytest.raises(InvalidStatus):
            open_socket(app)

        page = visit(app.url + "/chat")
        for password in ("wrong", "open sésame"):
            page.get_by_role("textbox").fill(password)
            button(page, "Open").click()
        expect(question_box(page)).to_be_visible()
        expect(page).to_have_title("Chat · Toolglass")

        guess = {"data": {"password": "guess"}, "trust_env": False, "timeout": 60}
        guesses = [httpx2.post(app.url, **guess).status_code for _ in range(11)]
        assert guesses == [401] * 9 + [429] * 2
        assert get(app, "/health").text == "ok"


def test_a_proxy_is_refused_and_so_is_another_address_unless_it_is_meant(app, tmp_path):
    assert get(app, **{"X-Forwarded-For": "203.0.113.9"}).status_code == 403
    command = [*STREAMLIT_RUN, str(free_port()), "--server.address=127.0.0.2"]
    refused = subprocess.run(
        command, cwd=tmp_path, env=environment(tmp_path), capture_output=True, text=True, timeout=60
    )
    assert (refused.returncode, "Set TOOLGLASS_PASSWORD first" in refused.stderr) == (1, True)


def test_an_account_is_one_visitor_in_any_browser_and_only_listed_accounts_get_in(tmp_path, browser, site, server):
    key = RSAKey.generate_key(2048, {"kid": "one"})
    site.pages["/keys"] = {"keys": [key.as_dict(private=False)]}
    ends = {"authorization_endpoint": "/login", "token_endpoint": "/token", "jwks_uri": "/keys"}
    about = {name: site.address + path for name, path in ends.items()} | {"issuer": site.address}
    site.pages["/.well-known/openid-configuration"] = about
    settings = {"ISSUER": site.address, "CLIENT_ID": "app", "CLIENT_SECRET": "hush", "ALLOWED": "@example.com"}
    app = App(
        tmp_path,
        variables := environment(tmp_path / "home", server, **{f"TOOLGLASS_OIDC_{k}": v for k, v in settings.items()}),
    )
    variables["TOOLGLASS_PUBLIC_URL"] = app.url

    def sign_in(email, signed_by=key, **claims):
        site.pages["/login"] = "The provider's page"
        page = browser.new_context().new_page()
        page.goto(app.url + "/chat")
        asked = next(each.query for each in reversed(site.seen) if each.target.startswith("/login"))
        claims = {"iss": site.address, "aud": "app", "sub": email, "email": email, "email_verified": True} | claims
        claims |= {"nonce": asked["nonce"], "iat": int(time.time()), "exp": int(time.time()) + 60}
        token = jwt.encode({"alg": "RS256", "kid": "one"}, claims, signed_by)
        site.pages["/token"] = {"access_token": "a", "token_type": "Bearer", "id_token": token}
        return page, page.goto(f"{asked['redirect_uri']}?code=1&state={asked['state']}").status

    with app:
        assert (get(app, "/_stcore/host-config", **{"Sec-Fetch-Dest": "empty"}).status_code, get(app).status_code) == (
            401,
            302,
        )
        with pytest.raises(InvalidStatus):
            open_socket(app)
        first, _ = sign_in("a@example.com")
        server.will(says("Hello"))
        say(first, "Mine alone")
        expect(replies(first)).to_contain_text("Hello")
        expect(button(sign_in("a@example.com")[0], "Mine alone")).to_be_visible()
        expect(sign_in("b@example.com")[0].get_by_text("Your history will appear here")).to_be_visible()
        forged = RSAKey.generate_key(2048, {"kid": "one"})
        refused = [
            sign_in("a@example.org"),
            sign_in("c@example.com", email_verified=False),
            sign_in("a@example.com", forged),
            sign_in("a@example.com", aud="other"),
        ]
        assert [status for _, status in refused] == [403, 403, 401, 401]
        assert "'c@example.com' is not verified" in app.output.read_text()
        cookies = "; ".join(f"{each['name']}={each['value']}" for each in first.context.cookies())
        elsewhere = sign_in("a@example.com")[0]
        stream = f"ws://127.0.0.1:{app.port}/_stcore/stream"
        beside = first.context.new_page()
        beside.goto(app.url + "/chat")
        expect(button(beside, "Mine alone")).to_be_visible()
        with connect(stream, proxy=None, additional_headers={"Cookie": cookies}) as other_tab:
            first.goto(app.url + "/sign-out")
            with pytest.raises(ConnectionClosed):
                other_tab.recv(10)
        expect(beside.get_by_text("You are signed out")).to_be_visible()
        assert get(app, Cookie=cookies).status_code == 302
        elsewhere.reload()
        expect(button(elsewhere, "Mine alone")).to_be_visible()
        first.goto(app.url)
        expect(first.get_by_text("The provider's page")).to_be_visible()
