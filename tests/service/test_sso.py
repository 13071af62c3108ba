"""Single sign-on against a mock provider."""

import pytest
from joserfc.jwk import RSAKey

from tests.service.mocks import Provider, listening
from tests.services import Server, free_port

pytestmark = pytest.mark.services

ANN = {"sub": "1", "email": "Ann@lab.example", "email_verified": True}


@pytest.fixture(scope="module")
def provider():
    provider = Provider()
    with listening(provider) as provider.url:
        yield provider


@pytest.fixture(scope="module")
def api(tmp_path_factory, postgres, provider):
    port = free_port()
    with Server(
        tmp_path_factory.mktemp("sso"),
        "--no-worker",
        port=port,
        database_url=postgres.new_database(),
        accounts="true",
        public_url=f"http://127.0.0.1:{port}",
        oidc_issuer=provider.url,
        oidc_client_id="app",
        oidc_client_secret="secret",
        oidc_domains="lab.example",
    ) as server:
        yield server


@pytest.fixture
def sign_on(api, provider):
    def follow(claims):
        """Where a new browser lands, and as whom."""
        provider.claims, browser = claims, api.connect()
        landed = browser.get("/sso/login", follow_redirects=True).url
        return landed.params.get("sso"), browser.get("/session").json()["user"]

    return follow


def test_a_listed_domain_gets_an_account_that_outlives_a_change_of_email(sign_on):
    _, user = sign_on(ANN)
    assert user["name"] == "ann@lab.example"
    assert sign_on(ANN | {"email": "ann@new.example"}) == (None, user)
    assert sign_on(ANN | {"sub": "someone else"}) == ("refused", None)


def test_others_get_in_only_by_invitation_and_with_a_verified_email(api, sign_on):
    guest = {"sub": "2", "email": "guest@other.example", "email_verified": True}
    assert sign_on(guest) == ("refused", None)
    api.admin("add-user", guest["email"], "--sso")
    assert sign_on(guest | {"email_verified": False}) == ("refused", None)
    assert sign_on(guest)[1]["name"] == guest["email"]
    api.admin("disable-user", guest["email"])
    assert sign_on(guest) == ("refused", None)


def test_an_account_with_a_password_is_not_taken_over(api, sign_on):
    api.add_user("bob@lab.example")
    assert sign_on(ANN | {"sub": "3", "email": "bob@lab.example"}) == ("refused", None)


def test_the_email_may_come_from_the_profile(provider, sign_on):
    provider.profile = ANN | {"sub": "4", "email": "cy@lab.example"}
    assert sign_on({"sub": "5"}) == ("failed", None)  # The profile is someone else's.
    assert sign_on({"sub": "4"})[1]["name"] == "cy@lab.example"


@pytest.mark.parametrize("wrong", [{"aud": "x"}, {"iss": "x"}, {"nonce": "x"}, {"exp": 1}])
def test_a_token_that_is_not_for_this_sign_on_fails(sign_on, wrong):
    assert sign_on(ANN | wrong) == ("failed", None)


def test_a_token_signed_by_another_key_fails(provider, sign_on, monkeypatch):
    monkeypatch.setattr(provider, "signer", RSAKey.generate_key(2048, {"kid": "1"}))
    assert sign_on(ANN) == ("failed", None)


def test_a_callback_in_another_browser_fails(api, provider):
    provider.claims, first = ANN, api.connect()
    callback = first.get(first.get("/sso/login").headers["location"]).headers["location"]
    assert api.connect().get(callback).headers["location"] == "/?sso=failed"
