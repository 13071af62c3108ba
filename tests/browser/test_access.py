"""Signing in, projects, members, tokens and the audit log."""

import pytest
from playwright.sync_api import expect

from tests.browser.looks import inspect
from tests.services import PASSWORD, laptop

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
