"""Fits the weights that tell an upright picture from a turned one, and measures them.

    python benchmarks/upright.py --fit PICTURE... --test PICTURE...

The pictures must be upright; no other label is needed. It replaces pipeline/tour/upright.json.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from pipeline.media.picture import read_picture
from pipeline.models.roles import Models
from pipeline.scene.turning import turned
from pipeline.tour import level


def turns(paths: list[Path], models: Models) -> np.ndarray:
    """Pictures by quarter turns by the checker's vector."""
    views = ([turned(read_picture(path), 90 * n) for n in range(4)] for path in paths)
    return np.stack([models.checker.embed_pictures(four) for four in views])


def main(fit: list[Path], test: list[Path]) -> None:
    models = Models()
    vectors = turns(fit, models)
    model = LogisticRegression(C=100, class_weight="balanced", max_iter=500)
    model.fit(np.concatenate(vectors), np.tile([1, 0, 0, 0], len(fit)))
    stored = {
        "checker": models.settings.checker,
        "bias": round(model.intercept_[0].item(), 3),
        "weights": model.coef_[0].astype(float).round(2).tolist(),
    }
    Path(level.__file__).with_name("upright.json").write_text(json.dumps(stored) + "\n")
    odds = model.decision_function(np.concatenate(turns(test, models))).reshape(-1, 4)
    turning = (odds < level.DOUBTED) & (odds.max(axis=1, keepdims=True) - odds > level.CLEARER)
    mended = turning[:, 1:] & (odds.argmax(axis=1) == 0)[:, None]
    print(f"Of {len(test)} upright pictures, {turning[:, 0].sum()} would be turned")
    print(f"Of {mended.size} turned ones, {mended.sum()} would be put upright")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    for option in ("--fit", "--test"):
        parser.add_argument(option, type=Path, nargs="+", required=True)
    main(**vars(parser.parse_args()))
