"""The default models, at the revisions that were measured, and how any model is fetched."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.errors import ModelUnavailable
from pipeline.work import digest, replacing

# Name: (revision, licence).
CATALOGUE = {
    "HuggingFaceTB/SmolVLM-500M-Instruct": (
        "753c1752602b5e739af7a7fa6947a635051897a3",
        "Apache-2.0",
    ),
    "google/siglip-base-patch16-224": ("7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed", "Apache-2.0"),
    "facebook/detr-resnet-50": ("1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b", "Apache-2.0"),
    "google/owlvit-base-patch32": ("cbc355fb364588351c5d51c7f74465e8e7ec6f72", "Apache-2.0"),
    "facebook/sam2.1-hiera-tiny": ("de431c4043854a71d8101e17995dfe596bf101a5", "Apache-2.0"),
    "facebook/dinov2-small": ("ed25f3a31f01632728cabb09d1542f84ab7b0056", "Apache-2.0"),
    "google/flan-t5-small": ("0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab", "Apache-2.0"),
    "sentence-transformers/all-MiniLM-L6-v2": (
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        "Apache-2.0",
    ),
    "openai/whisper-base": ("e37978b90ca9030d5170a5c07aadb050351a65bb", "Apache-2.0"),
    "rhasspy/piper-voices": ("787e2bde51f316fdd6727dbe37b765f37c766413", "MIT"),
}
# Safetensors and their settings, never a pickle.
WEIGHTS = ("*.json", "*.safetensors", "*.model", "*.txt", "*.jinja")


def fetch(name: str, cache: Path, files: Sequence[str] = WEIGHTS) -> Path:
    """The folder of a model given by path or hub name. Only the first need uses the network."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import snapshot_download

    revision = CATALOGUE[name][0] if name in CATALOGUE else None
    # The hub's own cache cannot tell a whole snapshot from an interrupted one without asking.
    receipt = cache / "receipts" / digest(name, revision, files)
    if receipt.is_file() and (folder := cache / receipt.read_text()).is_dir():
        return folder
    try:
        found = snapshot_download(
            name, revision=revision, cache_dir=cache / "hub", allow_patterns=list(files)
        )
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelUnavailable(
            f"The model {name} could not be downloaded ({cause}). Check its name, the network "
            "and the free disk space, then run `sightsay models download`."
        ) from error
    with replacing(receipt) as draft:
        draft.write_text(str(Path(found).relative_to(cache)))
    return Path(found)
