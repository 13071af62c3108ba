import pytest
from axe_playwright_python.sync_playwright import Axe

from survalid.reports.html import to_html
from tests.browser.driver import PHONE
from tests.reports.results import view

pytestmark = pytest.mark.browser

A4_TEXT_WIDTH = {"width": 672, "height": 900}  # 178 mm, between the report's margins


@pytest.mark.parametrize("name", ["marker", "scan", "hostile markers", "signature", "pilot"])
def test_the_report_needs_nothing_else_and_fits_a_phone_and_a_page(browser, name, tmp_path):
    path = tmp_path / "report.html"
    path.write_text(to_html(view(name)), "utf-8")
    # The report's policy forbids every script, and so would forbid axe.
    with browser.new_page(viewport=PHONE, bypass_csp=True) as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert len(widths) == len(view(name).figures)
        assert all(widths)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        faults = Axe().run(page).response["violations"]
        assert [fault["id"] for fault in faults if fault["impact"] in ("serious", "critical")] == []
        page.emulate_media(media="print")
        page.set_viewport_size(A4_TEXT_WIDTH)
        assert page.evaluate("document.documentElement.scrollWidth") <= A4_TEXT_WIDTH["width"]
