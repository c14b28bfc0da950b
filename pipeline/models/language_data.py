"""Fetches spaCy's English model and WordNet from conda-forge, with neither root nor conda."""

import asyncio
import json
import shutil
import tarfile
import warnings
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from rich.console import Console
from rich.progress import Progress

from pipeline.errors import ModelUnavailable
from pipeline.models.once import made_once
from pipeline.work import file_digest

SPACY = "spacy-model-en_core_web_sm ==3.8.0"
WORDNET = "nltk_data ==2022.05.27"
# A noun's sense has the first of these kinds that it falls under.
KINDS = {
    "person": ("person.n.01", "people.n.01"),
    "worn": ("clothing.n.01", "jewelry.n.01", "footwear.n.02", "spectacles.n.01"),
    "body": ("body_part.n.01", "body_covering.n.01"),
    "location": ("location.n.01",),
    "thing": ("object.n.01", "matter.n.03", "body_of_water.n.01"),
}
SENSES = 4


def spacy_folder(cache: Path) -> Path:
    return _once(cache, SPACY, "en_core_web_sm-3.8.0", _unpack_spacy)


def noun_kinds(cache: Path) -> dict[str, list[str]]:
    """For each concrete noun, the kinds of its commonest senses, in WordNet's order."""
    return json.loads(_once(cache, WORDNET, "wordnet-nouns-1.json", _index_wordnet).read_bytes())


def _once(cache: Path, package: str, name: str, build: Callable[[Path, Path], Path]) -> Path:
    def make(scratch: Path) -> Path:
        try:
            archive = asyncio.run(_download(package, scratch))
        except Exception as error:
            raise ModelUnavailable(
                f"The language data {package} could not be downloaded ({error}). Check the "
                "network and the free disk space, then run `sightsay models download`."
            ) from error
        return build(archive, scratch)

    return made_once(cache / "language" / name, make)


async def _download(package: str, folder: Path) -> Path:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_to_writer

    # The files are plain data, the same on every platform.
    found = await Gateway(folder).query(
        ["conda-forge"], ["linux-64", "noarch"], [package], recursive=False
    )
    record = next(record for records in found for record in records)
    archive = folder / record.file_name
    with archive.open("wb") as file, Progress(console=Console(stderr=True)) as bars:
        bar = bars.add_task(f"Fetching {record.name.source}", total=record.size)
        writer = SimpleNamespace(write=lambda chunk: bars.advance(bar, file.write(chunk)))
        await download_to_writer(Client(), record.url, writer)
    if record.sha256 is None or file_digest(archive) != record.sha256.hex():
        raise OSError("its checksum is wrong")
    return archive


def _unpack_spacy(archive: Path, folder: Path) -> Path:
    from rattler.package_streaming import extract

    extract(archive, folder / "package")
    return next((folder / "package").rglob("config.cfg")).parent


def _index_wordnet(archive: Path, folder: Path) -> Path:
    """NLTK takes seconds to open WordNet, so what we ask of it is looked up once."""
    import nltk
    from nltk.corpus.reader import WordNetCorpusReader

    corpus = folder / "corpora" / "wordnet"
    _unpack_wordnet(archive, corpus, set(WordNetCorpusReader._FILES))
    nltk.data.path.append(str(folder))
    with warnings.catch_warnings(action="ignore"):
        wordnet = WordNetCorpusReader(str(corpus), None)
        kind_of: dict[Any, str] = {}
        for kind, roots in reversed(KINDS.items()):
            for root in map(wordnet.synset, roots):
                kind_of |= dict.fromkeys([root, *root.closure(lambda s: s.hyponyms())], kind)
    nouns = {name.lower() for synset in kind_of for name in synset.lemma_names()}
    index = {
        noun.replace("_", " "): [
            kind_of.get(lemma.synset(), "idea") for lemma in wordnet.lemmas(noun, "n")[:SENSES]
        ]
        for noun in sorted(nouns)
    }
    (folder / "index.json").write_text(json.dumps(index))
    return folder / "index.json"


def _unpack_wordnet(archive: Path, corpus: Path, wanted: set[str]) -> None:
    """The package holds every NLTK corpus; it is read only until this one is out."""
    corpus.mkdir(parents=True)
    console = Console(stderr=True)
    with (
        Progress(console=console) as bars,
        bars.open(archive, "rb", description="Unpacking WordNet") as file,
        tarfile.open(fileobj=file, mode="r|bz2") as package,
    ):
        for member in package:
            path = Path(member.name)
            if path.parts[-3:-1] == ("corpora", "wordnet") and (
                data := package.extractfile(member)
            ):
                with (corpus / path.name).open("wb") as copy:
                    shutil.copyfileobj(data, copy)
                wanted.discard(path.name)
                if not wanted:
                    break
