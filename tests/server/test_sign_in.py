"""The allow-list, against a loopback provider that answers as Okta's and Microsoft Entra's documentation says."""

import time
from urllib.parse import parse_qsl, urlsplit

import pytest
from joserfc import jwt
from joserfc.jwk import RSAKey
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from tests.site import Page
from toolglass.server.accounts import AccountGate
from toolglass.settings import Settings

LISTED, OTHER = {"email": "Sample@Example.com"}, {"email": "sample@example.org"}
VERIFIED, UNVERIFIED = {"email_verified": True}, {"email_verified": False}


@pytest.fixture(scope="module")
def key():
    return RSAKey.generate_key(2048, {"kid": "one"})


@pytest.fixture
def sign_in(site, key, engine):
    """Sign in with the given claims. It returns the callback's status, and whether the app then opens."""

    def sign_in(id_token, userinfo, allowed="@example.com", reply="code=1"):
        paths = {"authorization_endpoint": "/login", "token_endpoint": "/token", "jwks_uri": "/keys"}
        if userinfo is not None:
            paths["userinfo_endpoint"] = "/userinfo"
            site.pages["/userinfo"] = userinfo if isinstance(userinfo, Page) else {"sub": "one"} | userinfo
        addresses = {name: site.address + path for name, path in paths.items()}
        site.pages["/.well-known/openid-configuration"] = {"issuer": site.address, **addresses}
        site.pages["/keys"] = {"keys": [key.as_dict(private=False)]}
        oidc = {"oidc_issuer": site.address, "oidc_client_id": "app", "oidc_client_secret": "hush"}
        settings = Settings(**oidc, oidc_allowed=allowed, public_url="http://testserver")
        browser = TestClient(
            AccountGate(PlainTextResponse("The app"), settings, lambda: engine), follow_redirects=False
        )

        asked = dict(parse_qsl(urlsplit(browser.get("/").headers["location"]).query))
        now = int(time.time())
        claims = {"iss": site.address, "aud": "app", "sub": "one", "nonce": asked["nonce"], "iat": now, "exp": now + 60}
        token = jwt.encode({"alg": "RS256", "kid": "one"}, claims | id_token, key)
        site.pages["/token"] = {"access_token": "access", "token_type": "Bearer", "id_token": token}
        status = browser.get(f"/signed-in?{reply}&state={asked['state']}").status_code
        return status, browser.get("/").text == "The app"

    return sign_in


@pytest.mark.parametrize(
    ("id_token", "userinfo", "asks_userinfo"),
    [
        pytest.param(LISTED, LISTED | VERIFIED, True, id="Okta's thin ID token"),
        pytest.param({}, LISTED | VERIFIED, True, id="no address in the ID token"),
        pytest.param(LISTED | {"xms_edov": True}, LISTED, False, id="Entra with xms_edov"),
        pytest.param(LISTED | VERIFIED, LISTED | VERIFIED, False, id="a full ID token"),
        pytest.param(LISTED | {"email_verified": "true"}, None, False, id="true as text"),
    ],
)
def test_a_listed_and_verified_address_gets_in(sign_in, site, id_token, userinfo, asks_userinfo):
    assert sign_in(id_token, userinfo) == (303, True)
    asked_with = [seen.headers["Authorization"] for seen in site.seen if seen.target == "/userinfo"]
    assert asked_with == (["Bearer access"] if asks_userinfo else [])


@pytest.mark.parametrize(
    ("id_token", "userinfo", "reason"),
    [
        pytest.param(LISTED, LISTED | UNVERIFIED, "'Sample@Example.com' is not verified", id="Okta, unverified"),
        pytest.param(LISTED, LISTED, "add the optional claims email and xms_edov", id="Entra as it comes"),
        pytest.param(LISTED | {"xms_edov": False}, LISTED, "not verified (xms_edov)", id="Entra, unverified domain"),
        pytest.param({"preferred_username": "sample@example.com"}, {}, "no email address", id="Entra, no mailbox"),
        pytest.param(OTHER | {"xms_edov": True}, OTHER, "not in TOOLGLASS_OIDC_ALLOWED", id="not listed"),
        pytest.param(LISTED, OTHER | VERIFIED, "'sample@example.org' is not in", id="another address is verified"),
        pytest.param(LISTED, VERIFIED, "didn't say whether", id="a verdict on no address"),
        pytest.param(LISTED | UNVERIFIED, LISTED | VERIFIED, "is not verified", id="the ID token says no"),
        pytest.param(LISTED | UNVERIFIED | {"xms_edov": True}, None, "is not verified", id="claims disagree"),
        pytest.param(LISTED | {"email_verified": "false"}, None, "is not verified", id="false as text"),
        pytest.param(LISTED, None, "didn't say whether", id="no userinfo"),
        pytest.param({"email": "example.com"} | VERIFIED, None, "no email address", id="a bare domain"),
    ],
)
def test_any_other_account_is_refused_and_the_log_says_why(sign_in, caplog, id_token, userinfo, reason):
    assert sign_in(id_token, userinfo) == (403, False)
    assert reason in caplog.text


@pytest.mark.parametrize("userinfo", [LISTED | VERIFIED | {"sub": "another"}, Page(status=503)])
def test_userinfo_that_fails_or_is_about_another_account_lets_nobody_in(sign_in, caplog, userinfo):
    assert sign_in(LISTED, userinfo) == (401, False)
    assert "A sign-in failed" in caplog.text


def test_the_providers_own_refusal_is_logged_by_its_code(sign_in, caplog):
    assert sign_in(LISTED, None, reply="error=access_denied&error_description=Not+assigned") == (401, False)
    assert caplog.messages[-1] == "A sign-in failed (access_denied)"


def test_a_star_needs_no_address(sign_in):
    assert sign_in({}, Page(status=503), allowed="*") == (303, True)
