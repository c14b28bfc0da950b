"""Trains FocusFormer on tours: recordings, folders of photos, or results that hold their survey."""

from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import TypeAdapter, ValidationError

from pipeline.errors import BadInput
from pipeline.evaluation.annotations import read_annotations
from pipeline.intake import check
from pipeline.models.roles import Models
from pipeline.options import Options
from pipeline.scene.lexicon import lexicon
from pipeline.tour.focus.network import FocusFormer
from pipeline.tour.focus.scores import sequence
from pipeline.tour.focus.sequences import Collection
from pipeline.tour.focus.training import train
from pipeline.tour.focus.weights import learn_names, load, save, untrained
from pipeline.tour.walk import Survey, survey
from pipeline.work import FolderStore, Work

Progress = Callable[[str, float], None]
# With twice as many, it learns the few walks by heart and ranks a new one worse.
STEPS = 450


def train_focus(
    tours: Sequence[Path],
    out: Path,
    models: Models,
    progress: Progress,
    annotations: Path | None = None,
    steps: int | None = None,
    fresh: bool = False,
) -> dict[str, float]:
    tags = read_annotations(annotations) if annotations else []
    # Looking at a recording takes minutes, so whatever can be refused is refused first.
    start = None if fresh else load(models.settings.focus)
    surveys = {tour: stored_survey(tour) for tour in tours if is_result(tour)}
    unseen = [tour for tour in tours if tour not in surveys]
    for tour in unseen:
        try:
            check(tour, None, None, models.settings)
        except BadInput as error:
            raise BadInput(f"{tour}: {error}") from error
    surveys |= {tour: _look_at(tour, models, progress) for tour in unseen}
    tagged = [label for collection in tags for label in collection.vocabulary]
    network = start or untrained([*lexicon(models.settings), *tagged], models)
    graphs = sum(len(found.graphs) for found in surveys.values())
    # Many steps on a short tour would unlearn all else.
    steps = steps or (STEPS if fresh or tags else min(STEPS, max(graphs, 1)))
    losses = learn(network, [surveys[tour] for tour in tours], tags, models, steps, progress)
    save(network, out)
    return {"tours": len(surveys), "graphs": graphs, "steps": steps, **losses}


def learn(
    network: FocusFormer,
    surveys: Sequence[Survey],
    tags: Sequence[Collection],
    models: Models,
    steps: int,
    progress: Progress = lambda stage, share: None,
    seed: int = 0,
) -> dict[str, float]:
    sequences = [sequence(found.graphs) for found in surveys]
    seen = {label for graphs in sequences for graph in graphs for label in graph}
    collections = [Collection(sorted({*lexicon(models.settings), *seen}), sequences), *tags]
    learn_names(network, (label for one in collections for label in one.vocabulary), models)
    return train(network, collections, steps, progress, seed)


def is_result(folder: Path) -> bool:
    return (folder / "analysis").is_dir()


def stored_survey(result: Path) -> Survey:
    """The latest, if the tour was described in more ways than one."""
    files = sorted(result.glob("analysis/survey-*.json"), key=lambda file: file.stat().st_mtime)
    try:
        stored = files[-1].read_bytes()
        return TypeAdapter(tuple[Survey, list[str]]).validate_json(stored)[0]
    except (IndexError, ValidationError) as error:
        raise BadInput(
            f"{result} holds no tour's scene graphs. Describe its recording with --kind tour."
        ) from error


def _look_at(tour: Path, models: Models, progress: Progress) -> Survey:
    with TemporaryDirectory() as scratch:
        work = Work(
            FolderStore(Path(scratch)),
            lambda stage, share: progress(f"{tour.name}: {stage}", share),
        )
        return survey(tour, Options(kind="tour"), models, work)
