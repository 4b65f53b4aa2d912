"""The system's Chromium under Playwright, which then needs no browser download of its own."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome")


@contextmanager
def chromium():
    path = next(filter(None, map(shutil.which, NAMES)), None)
    with sync_playwright() as playwright:
        found = {"executable_path": path} if path else {"channel": "chrome"}  # macOS keeps it off the PATH.
        browser = playwright.chromium.launch(**found, args=["--disable-gpu", "--disable-quic"])
        try:
            yield browser
        finally:
            browser.close()
