import os
import shutil

import pytest
from frontend import BROWSER_FLAGS, Frontend
from playwright.sync_api import sync_playwright


def pytest_collection_modifyitems(items):
    items[:] = [
        item
        for item in items
        if "one_renderer" not in item.keywords or item.callspec.params["session"] == "classic"
    ]


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        path = os.environ.get("CHROMIUM") or shutil.which("chromium")
        yield playwright.chromium.launch(executable_path=path, args=BROWSER_FLAGS)


@pytest.fixture(scope="module", params=["classic", "vue"])
def session(request, browser, comfy, sam_folder):
    comfy.add_sam(sam_folder)
    frontend = Frontend(browser, comfy, vue=request.param == "vue")
    yield frontend
    frontend.page.context.close()


@pytest.fixture
def ui(session):
    session.errors.clear()
    yield session
    assert session.errors == []
