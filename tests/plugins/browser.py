"""Chromium, for tests of what only a browser shows. A test that asks for `page` gets one."""

import asyncio
import os
import shutil
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

import pytest
from django.db import connections
from playwright.sync_api import sync_playwright

NO_CHROMIUM = "Browser tests need Chromium: put it on PATH, or run `playwright install chromium`."
REPORT_CSP_VIOLATIONS = """
    addEventListener("securitypolicyviolation", (event) => {
        reportError(new Error(`CSP: ${event.violatedDirective} blocked ${event.blockedURI}`));
    });
"""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker("browser")


@pytest.fixture(scope="session")
def _playwright():
    playwright = sync_playwright().start()
    loop = asyncio.get_running_loop()
    asyncio._set_running_loop(None)
    yield playwright, loop
    with marked_as_running(loop):
        playwright.stop()


@contextmanager
def marked_as_running(loop):
    """Playwright needs its event loop marked as running in this thread, but the mark stops
    `asyncio.run` and Django's ORM. So it stays on only while the browser is in use."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        asyncio._set_running_loop(loop)
        try:
            yield
        finally:
            connections.close_all()  # Under a running loop, Django opens a separate connection.
            asyncio._set_running_loop(None)


@pytest.fixture(scope="session")
def browser(_playwright):
    playwright, loop = _playwright
    # The shell is the same engine, and opens a window in a fraction of the time.
    installed = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    path = installed or playwright.chromium.executable_path
    if not Path(path).exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_CHROMIUM)
    with marked_as_running(loop):
        chromium = playwright.chromium.launch(executable_path=path)
    yield chromium
    with marked_as_running(loop):
        chromium.close()


@pytest.fixture(autouse=True)
def _playwright_loop(request):
    if "browser" in request.fixturenames:
        _, loop = request.getfixturevalue("_playwright")
        with marked_as_running(loop):
            yield
    else:
        yield


@pytest.fixture
def new_page(browser, live_server):
    """Opens windows that share no cookies. A script error or CSP violation fails the test."""
    contexts, errors = [], []

    def open_page(**options):
        context = browser.new_context(base_url=live_server.url, **options)
        context.set_default_timeout(15_000)
        context.add_init_script(REPORT_CSP_VIOLATIONS)
        context.on("weberror", lambda event: errors.append(str(event.error)))
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not errors, f"The page reported errors: {errors}"


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def page_as(new_page, signed_in, live_server):
    """`page_as("editor")` is a window in which a member with that role is signed in."""

    def open_page(*member, **options):
        cookies = signed_in(*member).cookies.values()
        page = new_page(**options)
        page.context.add_cookies(
            [{"name": each.key, "value": each.value, "url": live_server.url} for each in cookies]
        )
        return page

    return open_page


def assert_accessible(page):
    """Fail on anything that axe finds. It is evaluated, since the CSP would refuse a script tag."""
    page.evaluate(files("axe_playwright_python").joinpath("axe.min.js").read_text("utf-8"))
    violations = page.evaluate("axe.run({ preload: false }).then((found) => found.violations)")
    problems = [
        f"{violation['id']}: {node['html']}\n{node['failureSummary']}"
        for violation in violations
        for node in violation["nodes"]
    ]
    assert not problems, "\n\n".join([f"{page.url} is not accessible:", *problems])
