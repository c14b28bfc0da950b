import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.api.harness import Service
from tests.api.pages.browsing import PROGRAM, Visitor
from tests.api.pages.standin import write_talk
from tests.api.pages.walks import write_walk


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("site"), PROGRAM) as service:
        yield service.serve()


@pytest.fixture(scope="session")
def talk(tmp_path_factory):
    return write_talk(tmp_path_factory.mktemp("talk") / "Garden talk.mp4")


@pytest.fixture(scope="session")
def describe(site, talk):
    """Gives a new user and the path of their finished recording, for the API and the pages."""

    def make(path=talk, name=None, **options):
        user = site.user()
        recording = user.upload(path.read_bytes(), name or path.name, **options)
        state = user.wait(recording, seconds=240)
        assert state["status"] == "complete", state
        return user, recording

    return make


@pytest.fixture(scope="session")
def finished(describe):
    """For tests that leave the description as it is."""
    return describe()


@pytest.fixture(scope="session")
def park(tmp_path_factory):
    return write_walk(tmp_path_factory.mktemp("walk") / "Park walk.mp4")


@pytest.fixture(scope="session")
def tour(describe, park):
    """Like `describe`. The narration is left out unless it is asked for."""
    return lambda path=park, narration=False: describe(path, kind="tour", narration=narration)


@pytest.fixture(scope="module")
def browser_flags():
    return []


# Playwright keeps an event loop running in this thread, so it ends with each module.
@pytest.fixture(scope="module")
def browser(browser_flags):
    program = shutil.which("chromium")
    assert program, "These tests need Chromium on the PATH: apt-get install chromium"
    quiet = ["--disable-background-networking", "--disable-component-update", "--mute-audio"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=[*quiet, "--no-proxy-server", *browser_flags]
        )


@pytest.fixture
def visit(browser, site):
    visitors = []

    def make(user=None, **options):
        visitors.append(Visitor(browser, site.url, **options))
        return visitors[-1].sign_in(user) if user else visitors[-1]

    yield make
    for visitor in visitors:
        visitor.context.close()
        assert visitor.faults == []
        own = ("http://127.0.0.1:", "http://localhost:", "blob:", "data:", "file:")
        assert [one.url for one in visitor.requests if not one.url.startswith(own)] == []
