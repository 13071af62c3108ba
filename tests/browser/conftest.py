import pytest

from tests.browser.driver import Visitor, chromium
from tests.services import laptop


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with laptop(tmp_path_factory.mktemp("browser")) as server:
        yield server


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a server's printed link in a new browser, in which nothing may go wrong unnoticed."""
    visitors = []

    def open_link(server, **options):
        visitors.append(Visitor(browser, server, **options))
        return visitors[-1]

    yield open_link
    for number, visitor in enumerate(visitors):
        visitor.page.screenshot(path=tmp_path / f"last-{number}.png", full_page=True)
        visitor.context.close()
    assert [fault for each in visitors for fault in each.errors + each.elsewhere] == []


@pytest.fixture
def user(visit, server):
    return visit(server)


@pytest.fixture(scope="session")
def example(server):
    """The synthetic example's spec for each question."""
    return server.client.post("/datasets/example").json()["specs"]


@pytest.fixture
def save(tmp_path):
    def write(name, lines):
        (tmp_path / name).write_text("\n".join(lines) + "\n")
        return tmp_path / name

    return write
