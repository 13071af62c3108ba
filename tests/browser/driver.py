"""Chromium as a user drives it, for the browser tests, the benchmark and the screenshot."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

LAPTOP = {"width": 1280, "height": 800}
PHONE = {"width": 375, "height": 740}
# Only there to end a hung test: a first job compiles its kernels, perhaps on a busy machine.
PATIENCE_MS = 300_000


@contextmanager
def chromium():
    path = shutil.which("chromium")
    assert path, "chromium is not on the PATH"
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


class Visitor:
    """One browser tab, which notes every console error and every request to another host."""

    def __init__(self, browser, server, **options):
        self.server, self.errors, self.elsewhere = server, [], []
        self.context = browser.new_context(**{"viewport": LAPTOP, "locale": "en-GB"} | options)
        self.context.set_default_timeout(PATIENCE_MS)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", self._logged)
        self.context.on("request", self._requested)
        self.page.goto(server.link)

    def _logged(self, message):
        if message.type == "error":
            self.errors.append(message.text)

    def _requested(self, request):
        if not request.url.startswith(f"{self.server.url}/"):
            self.elsewhere.append(request.url)

    def was_refused(self, status):
        """Chromium itself logs each refusal. Check that one came, and take it off the errors."""
        logged = [text for text in self.errors if f"status of {status}" in text]
        assert logged, f"nothing was refused with {status}"
        self.errors = [text for text in self.errors if text not in logged]

    def open(self, address):
        self.page.goto(f"{self.server.url}/#{address}")

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def text(self, words):
        return self.page.get_by_text(words).filter(visible=True).first

    def notes(self, label):
        """The error and the help that stand beside a field."""
        return self.page.locator(f'[id="{self.field(label).get_attribute("aria-describedby")}"]')

    def fill(self, values):
        for label, value in values.items():
            self.field(label).fill(str(value))

    def select(self, label, option):
        self.field(label).select_option(label=option)

    def choose(self, option):
        self.page.get_by_role("radio", name=option, exact=True).check()

    def unfold(self, title):
        self.page.locator("details:not([open]) > summary", has_text=title).click()

    def pick(self, label, name):
        """Search for a gene or a column, and take it."""
        self.page.get_by_role("combobox", name=label, exact=True).fill(name)
        self.page.get_by_role("listbox").get_by_role("option", name=name, exact=True).click()

    def upload(self, features, clinical=None, within=None):
        """Upload files from the upload page, or from a question's form."""
        part = within or self.page
        first = part.get_by_label("Expression or genotypes")
        opener = part.get_by_role("button", name="Upload new files")
        first.or_(opener).wait_for()
        if opener.is_visible():
            opener.click()
        first.set_input_files(features)
        if clinical:
            part.get_by_label("Clinical table (optional)").set_input_files(clinical)
        part.get_by_role("button", name="Upload", exact=True).click()

    def run(self, button):
        """Start the job in the form, and return its id."""
        self.button(button).click()
        return self.job_id()

    def job_id(self):
        self.page.wait_for_url("**/#/jobs/*")
        return self.page.url.rpartition("/")[2]

    def headline(self):
        """The answer, once it is there."""
        answer = self.page.locator(".headline, .notice.error").first
        answer.wait_for()
        assert answer.get_attribute("class") == "headline", answer.inner_text()
        return answer.inner_text()

    def settle(self):
        """Wait until everything on the page is loaded and drawn."""
        self.page.get_by_role("heading", level=1).wait_for()
        expect(self.page.locator(".loading, [aria-busy=true]")).to_have_count(0)
        assert not self.page.locator(".drawing.failed").count()
