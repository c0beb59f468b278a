import os
import shutil
from pathlib import Path

import pytest

from observer.cli import main

DATA = Path(os.environ.get("OBSERVER_DATA", Path(__file__).parents[2] / "shared"))


@pytest.fixture(scope="session")
def shared():
    """The folder of public corpora and tracker exports, which the project may not redistribute."""
    if not (DATA / "corpora").is_dir():
        pytest.skip("needs the public corpora: set OBSERVER_DATA to the folder that holds corpora/")
    return DATA


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["OBSERVER_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run `observer ...` in an empty folder and return (exit code, standard output, standard error)."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return run


@pytest.fixture
def open_page():
    """Open a file in headless Chromium and return the Playwright page. A script error fails the test."""
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    errors = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])

        def visit(path, width=1200):
            page = browser.new_page(viewport={"width": width, "height": 900}, offline=True)
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(Path(path).resolve().as_uri())
            return page

        yield visit
        browser.close()
    assert not errors
