"""A SIP evaluation: shards that any workers take, and then one job that scores them all."""

from itertools import chain
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from pipeline.errors import BadInput
from pipeline.evaluation.plan import SipPlan
from storage.evaluations import Evaluation
from storage.jobs import Job
from storage.settings import ServiceSettings
from worker.kinds import SIP_SCORE, enqueue
from worker.run import Run


class SipRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    # The name of a folder in SIGHTSAY_DATASETS.
    dataset: str
    shards: int = Field(default=8, ge=1, le=256)
    plan: SipPlan = SipPlan()


def dataset_folder(settings: ServiceSettings, name: str) -> Path:
    if settings.datasets is None:
        raise BadInput("This service has no data sets. Its operator sets SIGHTSAY_DATASETS.")
    folders = {path.name: path for path in settings.datasets.glob("[!.]*") if path.is_dir()}
    if name not in folders:
        raise BadInput(f"There is no such data set. There are: {', '.join(sorted(folders))}.")
    return folders[name]


def sample_shard(run: Run) -> None:
    evaluation, request, folder = _load(run)
    number, lines = run.job.payload["shard"], run.scratch / "samples"
    # Kept for the user, not the run: after a changed threshold, most answers are there already.
    work = run.work(f"answers/{evaluation.owner_id}")
    samples = run.stages.predict_sip(folder, request.plan, run.models, work, number, request.shards)
    with lines.open("wb") as file:
        file.writelines(sample.model_dump_json().encode() + b"\n" for sample in samples)
    work.progress("storing", 0.0)
    run.archive.files.put(evaluation.shard_file(number), lines)

    # The run's row is locked here, so exactly one shard finds itself the last.
    def score_after_the_last(session: Session) -> None:
        statuses = session.scalars(select(Job.status).filter_by(evaluation_id=evaluation.id))
        if set(statuses) == {"complete"}:
            enqueue(session, SIP_SCORE, evaluation.owner_id, evaluation_id=evaluation.id)

    run.finish(score_after_the_last)


def score_shards(run: Run) -> None:
    """As one set, because CIDEr takes its word weights from all the references."""
    from pipeline.evaluation.results import read_samples
    from pipeline.evaluation.score import score_sip

    evaluation, request, folder = _load(run)
    files, work = run.archive.files, run.work(evaluation.folder)
    shards = (files.fetch(evaluation.shard_file(n), run.scratch) for n in range(request.shards))
    samples = chain.from_iterable(map(read_samples, shards))
    work.progress("scoring", 0.0)
    scored = score_sip(folder, request.plan, samples, run.models.settings)
    work.progress("scoring", 1.0)
    files.write(evaluation.run_file, scored.model_dump_json().encode())

    def keep_scores(session: Session) -> None:
        session.get_one(Evaluation, evaluation.id).report = scored.summary()

    run.finish(keep_scores)


def _load(run: Run) -> tuple[Evaluation, SipRequest, Path]:
    evaluation = run.row(Evaluation, run.job.evaluation_id)
    request = SipRequest.model_validate(evaluation.request)
    return evaluation, request, dataset_folder(run.archive.settings, request.dataset)
