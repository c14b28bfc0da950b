"""Every kind of job, and how one is queued."""

from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy.orm import Session

from storage.columns import Json
from storage.jobs import Job, Lane
from storage.recordings import DESCRIBE
from worker.run import Run
from worker.stages import Lazy


@dataclass(frozen=True)
class Kind:
    """`perform` ends by calling `Run.finish`. It may be started again after any interruption."""

    lane: Lane
    perform: Callable[[Run], None]


# The names are stored in rows, so they never change.
SIP_SHARD, SIP_SCORE = "sip-shard", "sip-score"
KINDS = {
    SIP_SHARD: Kind("batch", Lazy("worker.evaluations:sample_shard")),
    SIP_SCORE: Kind("batch", Lazy("worker.evaluations:score_shards")),
    DESCRIBE: Kind("batch", Lazy("worker.recordings:describe_recording")),
    "render": Kind("interactive", Lazy("worker.listening:render_again")),
    "level": Kind("interactive", Lazy("worker.listening:plan_level")),
    "speak": Kind("interactive", Lazy("worker.listening:speak")),
    "playable": Kind("interactive", Lazy("worker.listening:make_playable")),
    "tag": Kind("interactive", Lazy("worker.tags:sound_tag")),
    "excerpt": Kind("interactive", Lazy("worker.excerpts:cut_excerpt")),
    "recall": Kind("interactive", Lazy("worker.recall:recall")),
    "explore": Kind("interactive", Lazy("worker.explore:explore")),
    "find": Kind("interactive", Lazy("worker.finder:find")),
}


def enqueue(
    session: Session,
    kind: str,
    owner_id: str,
    payload: Json | None = None,
    *,
    recording_id: str | None = None,
    evaluation_id: str | None = None,
) -> Job:
    """The job exists once the session commits, and goes when its recording or evaluation does."""
    job = Job(
        kind=kind,
        lane=KINDS[kind].lane,
        owner_id=owner_id,
        payload=payload or {},
        recording_id=recording_id,
        evaluation_id=evaluation_id,
    )
    session.add(job)
    session.flush()
    return job
