"""A recording in, a Description out."""

import gc
import os

# These libraries read their switches when imported, and by default report use to their makers.
os.environ.update(
    YOLO_OFFLINE="1",
    YOLO_AUTOINSTALL="false",
    ULTRALYTICS_SAFE_LOAD="1",
    ORT_DISABLE_TELEMETRY="1",
    OPENVINO_TELEMETRY_OPTOUT="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    TOKENIZERS_PARALLELISM="false",
)
os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
# NumPy's products here are small, and its idle threads would spin on the models' cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Large pages for torch's weights, which are then quicker both to load and to read.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
# The libraries make a million objects that last. Searching all of them for cycles again and again
# is a third of the time that it takes to import them. Young objects are searched as usual.
gc.set_threshold(700, 10, 100)
