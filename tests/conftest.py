import os
import shutil
from contextlib import ExitStack
from importlib.util import find_spec

import pytest
from forked import run_command
from hypothesis import settings
from loopback import Server
from postgres import Postgres
from served import serving

from newsloom.api.collection import KNOWN_ROBOTS

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or (name.startswith("NEWSLOOM_") and name != "NEWSLOOM_CHROMIUM"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.chdir(tmp_path)
    KNOWN_ROBOTS.clear()


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def proxy(server, monkeypatch):
    """The server, with every request sent through it."""
    for name, value in server.as_proxy.items():
        monkeypatch.setenv(name, value)
    return server


@pytest.fixture
def command():
    def run(*arguments, stdin=b""):
        done = run_command(list(map(str, arguments)), stdin)
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def postgres():
    if not (Postgres.programs() and find_spec("procrastinate")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs PostgreSQL's programs and the postgres extra")
    with Postgres() as running:
        yield running


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.slow)])
def db(request):
    return "news.db" if request.param == "sqlite" else request.getfixturevalue("postgres").new_database()


@pytest.fixture
def serve(server):
    """Starts `newsloom serve`, with the loopback server as its proxy, and gives a client for it."""
    pytest.importorskip("fastapi")
    with ExitStack() as stack:
        yield lambda *arguments: stack.enter_context(serving(server, *arguments))


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("needs Chromium")
    playwright.expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as started:
        flags = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield started.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def open_console(browser, serve):
    contexts = []

    def start(**options):
        contexts.append(browser.new_context(base_url=serve().url, **options))
        page = contexts[-1].new_page()
        page.errors = []
        page.on("pageerror", lambda error: page.errors.append(error))
        page.goto("/")
        return page

    yield start
    for context in contexts:
        assert [page.errors for page in context.pages] == [[]]
        context.close()
