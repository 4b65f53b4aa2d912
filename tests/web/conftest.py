import pytest
from playwright.sync_api import expect

from tests.web.chromium import chromium
from tests.web.visitor import PATIENCE_MS, Visitor

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="package")
def context(browser):
    """Shared for its cache of the pages' files. Each tab has its own session storage, and so its own key."""
    shared = browser.new_context(viewport={"width": 1366, "height": 800})
    shared.set_default_timeout(PATIENCE_MS)
    return shared


@pytest.fixture
def visitor(context, platform):
    """A tab. Its test fails if a script throws, the security policy is broken, or a key or another host is in a URL."""
    tab = Visitor(context.new_page(), platform)
    yield tab
    tab.page.close()
    assert tab.faults == []
    assert [url for url in tab.urls if not url.startswith(platform.url) or any(key in url for key in tab.keys)] == []


@pytest.fixture
def page(visitor):
    return visitor.page
