"""What every page must be, at a laptop's width and a phone's."""

from axe_playwright_python.sync_playwright import Axe

from tests.browser.driver import LAPTOP, PHONE


def inspect(user, picture):
    """Check the page with axe-core, and that nothing sticks out. Its pictures are left to see."""
    user.settle()
    for name, size in {"phone": PHONE, "laptop": LAPTOP}.items():
        user.page.set_viewport_size(size)
        user.page.screenshot(path=f"{picture}-{name}.png", full_page=True)
        width = user.page.evaluate("document.documentElement.scrollWidth")
        assert width <= size["width"], f"{picture.name} is too wide for a {name}"
    found = Axe().run(user.page)
    assert not found.violations_count, found.generate_report()
