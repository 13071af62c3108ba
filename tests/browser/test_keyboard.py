"""Each question is answered with the keyboard alone."""

import pytest
from playwright.sync_api import expect

pytestmark = [pytest.mark.browser, pytest.mark.usefixtures("example")]


def tab_to(target, *keys):
    """Reach an element by Tab, and press `keys` there."""
    target.wait_for()
    for _ in range(120):
        target.page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            break
    else:
        pytest.fail(f"Tab does not reach {target}")
    for key in keys:
        target.page.keyboard.press(key)


def type_into(user, values):
    for label, text in values.items():
        tab_to(user.field(label))
        user.page.keyboard.type(str(text))


def open_form(user, question):
    tab_to(user.page.get_by_role("region", name=question).get_by_role("link"), "Enter")


def take_the_example(user):
    type_into(user, {"Dataset": "Synthetic"})
    user.text("142 events among 240 patients").wait_for()


def choose_next(user, current):
    tab_to(user.page.get_by_role("radio", name=current, exact=True), "ArrowDown")


def describe_a_small_study(user):
    type_into(user, {"Median survival": 3, "Enrolment lasts": 2, "Further follow-up": 3})
    choose_next(user, "The patients needed")
    type_into(user, {"Numbers of patients": 80, "Simulated studies": 40})


def test_a_marker(user):
    open_form(user, "Is this marker prognostic?")
    take_the_example(user)
    type_into(user, {"Markers": "gene012"})
    expect(user.page.get_by_role("listbox").get_by_role("option").first).to_have_text("GENE0120")
    for key in ["ArrowDown"] * 3 + ["Enter"]:
        user.page.keyboard.press(key)
    user.button("Remove GENE0123").wait_for()
    tab_to(user.button("Run the test"), "Enter")
    assert user.headline().startswith("GENE0123 is prognostic")

    tab_to(user.button("Rename"), "Enter")
    expect(user.field("Name")).to_be_focused()
    user.page.keyboard.press("Escape")
    expect(user.button("Rename")).to_be_focused()


def test_a_signature_and_then_its_scores(user):
    open_form(user, "Does my signature hold?")
    take_the_example(user)
    tab_to(user.text("Advanced test settings"), "Enter")
    type_into(user, {"Permutations": 39})
    tab_to(user.button("Test the signature"), "Enter")
    assert user.headline().startswith("The signature validates (p = 0.025)")
    with user.page.expect_download():
        tab_to(user.link("Download the report"), "Enter")

    tab_to(user.link("Apply it to another cohort"), "Enter")
    take_the_example(user)
    tab_to(user.button("Score the cohort"), "Enter")
    assert user.headline().startswith("These patients trained the signature")


def test_a_plan(user):
    open_form(user, "How many patients do I need?")
    choose_next(user, "I have a pilot")
    type_into(user, {"Genes to be measured": 20, "Prognostic genes": 2, "Hazard ratio of each": 2})
    describe_a_small_study(user)
    tab_to(user.button("Run the plan"), "Enter")
    assert user.headline().endswith("with 80 patients.")


def test_a_plan_for_one_marker(user):
    tab_to(user.page.get_by_role("link", name="How many patients for one marker?"), "Enter")
    type_into(user, {"Hazard ratio": 3})
    describe_a_small_study(user)
    tab_to(user.button("Run the plan"), "Enter")
    assert "a hazard ratio of 3" in user.headline()


def test_an_upload(user, save):
    path = save("keys.csv", ["id,os_months,status,G1", "A,1,1,0.5", "B,2,0,1.5", "C,3,1,2.5"])
    tab_to(user.link("Datasets"), "Enter")
    tab_to(user.link("Upload files"), "Enter")
    with user.page.expect_file_chooser() as chooser:
        tab_to(user.field("Expression or genotypes"), "Space")
    chooser.value.set_files(path)
    tab_to(user.button("Upload"), "Enter")
    user.text("2 events among 3 patients").wait_for()
