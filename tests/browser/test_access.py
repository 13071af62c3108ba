"""Signing in, projects, members, tokens, webhooks and the audit log."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.looks import inspect
from tests.service.mocks import Provider, listening
from tests.services import PASSWORD, Server, free_port, laptop, until

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def institute(tmp_path_factory):
    with laptop(tmp_path_factory.mktemp("institute"), accounts="true") as server:
        for name in ("ann", "bob", "cat"):
            server.add_user(name)
        yield server


def sign_in(user, name, password=PASSWORD):
    user.fill({"Name": name, "Password": password})
    user.button("Sign in").click()


def confirm(user, button):
    user.page.get_by_role("dialog").get_by_role("button", name=button).click()
    expect(user.page.get_by_role("dialog")).to_have_count(0)


def test_a_laptop_asks_a_new_browser_for_the_printed_link(user, server):
    user.settle()
    user.context.clear_cookies()
    user.link("Datasets").click()
    user.fill({"Link or token": server.link})
    user.was_refused(401)
    user.button("Sign in").click()
    user.page.get_by_role("heading", name="Datasets").wait_for()


def test_an_owner_shares_a_project_and_sees_who_did_what(visit, institute, tmp_path):
    ann = visit(institute)
    sign_in(ann, "ann", "not her password")
    ann.page.get_by_role("alert").wait_for()
    ann.was_refused(401)
    inspect(ann, tmp_path / "sign-in")
    sign_in(ann, "ann")
    ann.link("Projects").click()
    ann.button("New project").click()
    ann.fill({"Name": "Lung study"})
    confirm(ann, "Start it")
    expect(ann.field("Current project").locator(":checked")).to_have_text("Lung study")
    inspect(ann, tmp_path / "projects")
    ann.link("Questions").click()
    ann.button("Run an example").last.click()
    job = ann.job_id()
    answer = ann.headline()

    bob = visit(institute)
    bob.open(f"/jobs/{job}")
    sign_in(bob, "bob")
    bob.link("Go to the start").wait_for()
    bob.was_refused(404)

    ann.link("Projects").click()
    ann.link("Lung study").click()
    ann.button("Add a member").click()
    ann.fill({"Account name": "bob"})
    ann.select("Role", "Viewer: reads")
    inspect(ann, tmp_path / "dialog")
    confirm(ann, "Add")
    bob.page.reload()
    assert bob.headline() == answer
    bob.settle()
    expect(bob.button("Delete").or_(bob.link("Change and run again"))).to_have_count(0)
    bob.link("Questions").click()
    bob.text("you must be a member").wait_for()

    ann.page.reload()
    ann.page.get_by_role("row", name="bob Looked at").first.wait_for()
    ann.page.get_by_role("row", name="ann Ran a job").wait_for()
    ann.button("New token").click()
    ann.fill({"Name": "LIMS"})
    confirm(ann, "Make the token")
    script = institute.connect(ann.page.locator(".secret").inner_text())
    assert script.get(f"/jobs/{job}").status_code == 200
    inspect(ann, tmp_path / "project")
    ann.button("Revoke").click()
    confirm(ann, "Revoke")
    assert script.get(f"/jobs/{job}").status_code == 401
    ann.button("Remove").click()
    confirm(ann, "Remove")
    assert institute.sign_in("bob").get(f"/jobs/{job}").status_code == 404


def test_a_user_changes_their_password_and_signs_out(visit, institute, tmp_path):
    cat, new = visit(institute), "a longer one than before"
    sign_in(cat, "cat")
    cat.link("cat").click()
    cat.fill({"Current password": PASSWORD, "New password": new, "New password again": new + "!"})
    cat.button("Change password").click()
    cat.text("The two new passwords differ").wait_for()
    inspect(cat, tmp_path / "account")
    cat.fill({"New password again": new})
    cat.button("Change password").click()
    cat.text("Your password is changed").wait_for()
    cat.button("Sign out").click()
    sign_in(cat, "cat", new)
    cat.page.get_by_role("heading", name="What do you want to know?").wait_for()


def test_single_sign_on_lets_in_a_listed_domain_and_tells_others_why_not(visit, tmp_path):
    provider, port = Provider(), free_port()

    def with_a_page_of_its_own(*request):
        """As at a real provider, the way back starts on another site, so strict cookies stay."""
        status, headers, body = provider(*request)
        if status == 302:
            return 200, {"refresh": f"0; url={headers['location']}"}, body
        return status, headers, body

    with listening(with_a_page_of_its_own) as url:
        provider.url = url.replace("127.0.0.1", "localhost")
        settings = {"oidc_issuer": provider.url, "oidc_domains": "lab.example", "accounts": "true"}
        settings |= {"oidc_client_id": "app", "oidc_client_secret": "secret"}
        own = f"http://127.0.0.1:{port}"
        with Server(tmp_path, "--no-worker", port=port, public_url=own, **settings) as server:
            user = visit(server)
            provider.claims = {"sub": "1", "email": "guest@other.example", "email_verified": True}
            user.link("Sign in with your institute").click()
            user.text("this server has no account for you").wait_for()
            inspect(user, tmp_path / "refused")

            provider.claims |= {"sub": "2", "email": "ann@lab.example"}
            user.open("/datasets")
            user.link("Sign in with your institute").click()
            user.page.get_by_role("heading", name="Datasets").wait_for()
            user.link("ann@lab.example").click()
            inspect(user, tmp_path / "account")
            expect(user.button("Change password")).to_have_count(0)
            user.button("Sign out").click()
            user.link("Sign in with your institute").wait_for()
    user.elsewhere = [each for each in user.elsewhere if not each.startswith(provider.url)]


def test_a_webhook_is_added_heard_and_removed(visit, tmp_path):
    heard = []

    def lims(path, headers, body):
        heard.append(json.loads(body))
        return 200, {}, {}

    with (
        listening(lims) as url,
        laptop(tmp_path, webhook_hosts=url.removeprefix("http://")) as server,
    ):
        user = visit(server)
        user.link("Tokens").click()
        user.button("New webhook").click()
        user.fill({"Address": url.replace("127.0.0.1", "localhost")})
        user.button("Add").click()
        expect(user.page.get_by_role("dialog").get_by_role("alert")).to_contain_text("localhost")
        user.was_refused(422)
        inspect(user, tmp_path / "refused")
        user.fill({"Address": url})
        confirm(user, "Add")
        expect(user.page.locator(".secret")).to_contain_text("whsec_")
        user.text("Added a webhook").wait_for()
        inspect(user, tmp_path / "added")

        user.link("Questions").click()
        user.button("Run an example").last.click()
        job = user.job_id()
        assert until(lambda: heard, 300)[0]["data"]["id"] == job
        hooks = f"/projects/{server.client.get('/projects').json()['items'][0]['id']}/webhooks"
        until(lambda: server.client.get(hooks).json()["items"][0]["last_outcome"])
        user.headline()
        user.settle()
        user.link("Tokens").click()
        user.page.get_by_role("row", name=f"{url}/ HTTP 200").wait_for()
        expect(user.page.locator(".secret")).to_have_count(0)
        user.button("Remove").click()
        confirm(user, "Remove")
        user.text("No webhooks yet").wait_for()
