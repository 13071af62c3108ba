"""Redraws the README's picture: `python -m tests.browser.screenshot`."""

import tempfile
from pathlib import Path

from tests.browser.driver import Visitor, chromium
from tests.services import ROOT, laptop

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, laptop(Path(name)) as server, chromium() as browser:
        size = {"width": 1240, "height": 1135}
        user = Visitor(browser, server, viewport=size, device_scale_factor=1.5)
        user.button("Run an example").last.click()
        user.headline()
        user.settle()
        user.page.mouse.move(0, 0)
        user.page.screenshot(path=ROOT / "docs/screenshot.png")
