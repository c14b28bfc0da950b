"""Imports ultralytics without letting it change the process."""

import os
from pathlib import Path

import cv2
import numpy as np
from PIL import Image


def import_ultralytics(cache: Path) -> Path:
    """Call before any `from ultralytics import`. Returns the folder for its files."""
    folder = cache / "ultralytics"
    folder.mkdir(parents=True, exist_ok=True)
    # Verbose, it greets a new user on standard output, where our results go.
    os.environ.update(YOLO_CONFIG_DIR=str(folder), YOLO_VERBOSE="false")
    # Loaded first, since it would take its thread count from a variable that ultralytics sets.
    import torch  # noqa: F401

    opener, threads, omp = Image.open, cv2.getNumThreads(), os.environ.get("OMP_NUM_THREADS")
    with np.printoptions():
        import ultralytics  # noqa: F401

    # Its own opener fails on any file that is no picture.
    Image.open = opener
    cv2.setNumThreads(threads)
    if omp is None:
        os.environ.pop("OMP_NUM_THREADS", None)
    return folder
