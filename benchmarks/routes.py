"""The web process's CPU time for each route and page, at their usual size and at ten times it.

    python -m benchmarks.routes

The results are made up and put straight into the database, so no model runs. "First" is the first
request after the result or the weights changed; "again" is the median of five more.
"""

import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import httpx
import psutil

from benchmarks.service import lecture
from pipeline.description import Description
from pipeline.tour.adapter import Weights
from pipeline.tour.layers import layers
from pipeline.tour.ranking import rank
from storage import users
from storage.reactions import StoredReaction
from storage.recordings import Recording
from storage.tags import StoredTag
from tests.api.harness import REAL, Client, Service
from tests.api.pages.browsing import Forms
from tests.storage.stock import add_rows
from tests.tour.moments import moment, thing

Figures = dict[str, tuple[float, float]]


def walk(count: int, chance: random.Random) -> Description:
    """Moments of 15 seconds, each with twelve things and three lines of speech."""
    tour = lecture(count // 4, chance).model_copy(update={"kind": "tour", "slides": [], "cues": []})
    places = [thing(f"thing{n}", (n + 0.5) / 12, foot=chance.uniform(0.3, 1)) for n in range(12)]
    groups = layers(places)
    for n in range(count):
        things = [
            thing(f"w{chance.randrange(300)}", 0.5, *(chance.gauss() for _ in "abc")).model_copy(
                update=dict(place.model_dump(include={"id", "box", "direction"}))
            )
            for place in places
        ]
        span = {"id": f"scene-{n}", "start": 15 * n, "end": 15 * n + 15}
        tour.scenes.append(moment(*things, **span, paragraph="A made-up view. " * 9, layers=groups))
    return tour.model_copy(update={"scenes": rank(tour.scenes, Weights())})


def stock(service: Service, user: Client, scale: int) -> list[str]:
    """At scale 1: an hour of talk, 40 moments, 30 other recordings, 10 tags and 50 reactions."""
    chance = random.Random(0)
    with service.archive.database.write() as session:
        owner = users.find_user(session, user.name)
        for _ in range(30 * scale):
            add_rows(session, owner, lecture(1, chance))
        made = [
            add_rows(session, owner, one(n * scale, chance))
            for one, n in ((lecture, 60), (walk, 40))
        ]
        tour: Recording = made[1]
        for n in range(10 * scale):
            session.add(StoredTag(recording_id=tour.id, time=60 * n, text="A note of mine."))
        for _ in range(50 * scale):
            scores = {name: chance.gauss() for name in Weights.model_fields}
            session.add(
                StoredReaction(owner_id=owner.id, liked=scores["needs"] > 0, interest=scores)
            )
    for recording in made:
        service.archive.files.write(f"{recording.analysis}/formats.json", b'{"playable": true}')
        service.archive.files.write(f"{recording.result.folder}/transcript.txt", b"")
    return [f"/recordings/{recording.id}" for recording in made]


def measure(service: Service, scale: int) -> Figures:
    user, server = service.user(), psutil.Process(service.api.popen.pid)
    (talk, tour), browser = stock(service, user, scale), Forms(service.url, user)
    link = user.post(f"{tour}/shares", json={"moments": ["scene-1", "scene-5"]}).json()["url"]

    def cpu() -> float:
        return time.clock_gettime(~server.pid << 3 | 2)

    def spent(send: Callable[[], httpx.Response]) -> float:
        before = cpu()
        send().raise_for_status()
        return 1000 * (cpu() - before)

    like = {"moment": "scene-1", "liked": True}
    approval = {"action": "approve", "kind": "slide", "id": "0"}
    steps: dict[str, Callable[[], httpx.Response]] = {
        "The library": lambda: browser.get("/"),
        "Search": lambda: browser.get("/search?q=w1x"),
        "A talk's player": lambda: browser.get(talk),
        "Its review page": lambda: browser.get(f"{talk}/review"),
        "Its description": lambda: user.get(f"{talk}/description"),
        "An edit to it": lambda: user.post(f"{talk}/edits", json=approval),
        "A tour's page": lambda: browser.get(tour),
        "A like": lambda: user.post(f"{tour}/reactions", json=like),
        "The page's new ranking": lambda: browser.get(f"{tour}/replay"),
        "The next moment": lambda: browser.get(f"{tour}/panel?t=20"),
        "Its moments": lambda: user.get(f"{tour}/moments"),
        "A typed note": lambda: user.post(f"{tour}/tags", json={"time": 1, "text": "Here."}),
        "What a share would hold": lambda: browser.get(f"{tour}/share?scope=whole"),
        "A link to two moments": lambda: browser.get(link),
        "The tour's review page": lambda: browser.get(f"{tour}/review"),
    }
    return {
        name: (spent(send), statistics.median(spent(send) for _ in range(5)))
        for name, send in steps.items()
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Service(Path(folder), REAL) as service:
        start = time.monotonic()
        spent = sum(psutil.Process(service.serve().api.popen.pid).cpu_times()[:2])
        print(f"`serve` answers after {time.monotonic() - start:.1f} s, {spent:.1f} s of its CPU\n")
        usual, large = measure(service, 1), measure(service, 10)
    print("| CPU milliseconds | Usual: first, again | Ten times: first, again |\n|---|---|---|")
    for name in usual:
        print("| {} | {:.0f}, {:.0f} | {:.0f}, {:.0f} |".format(name, *usual[name], *large[name]))
