"""Finds words in a user's results.

Text is split into words here, not by the database, so that SQLite's FTS5 and PostgreSQL's tsvector
find the same passages.
"""

import unicodedata
from collections.abc import Iterator

import regex
from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Integer,
    column,
    delete,
    insert,
    select,
    table,
    text,
)
from sqlalchemy.orm import Mapped, Session, mapped_column

from storage.columns import Base, Json, part_of
from storage.erasure import erase_later

# Scripts that are written without spaces are indexed by the character.
_WORD = regex.compile(
    r"(?V1)[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
    r"|[[\p{L}\p{N}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]+"
)
_ACCENTS = regex.compile("[\u0300-\u036f]")
_LONGEST_WORD = 40
_SHORTEST_PREFIX = 3
_TAG = "tag"

# Its kind, its item's id, its time and its text.
_Entry = tuple[str, str, float, str]


class Passage(Base):
    __tablename__ = "passages"

    id: Mapped[int] = mapped_column(BigInteger().with_variant(Integer, "sqlite"), primary_key=True)
    recording_id: Mapped[str] = part_of("recordings")
    kind: Mapped[str]
    item_id: Mapped[str]
    start: Mapped[float]
    text: Mapped[str]
    # The owner is one of the words, so that the index itself narrows a search to them.
    words: Mapped[str] = mapped_column(deferred=True)


def words(passage: str) -> list[str]:
    """Without case or accents, each once."""
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", passage).casefold())
    found = _WORD.findall(_ACCENTS.sub("", folded))
    return list(dict.fromkeys(word[:_LONGEST_WORD] for word in found))


def index(session: Session, owner_id: str, recording_id: str, description: Json) -> None:
    # Hits are read from the highest id down, which is then each recording's order of time.
    passages = sorted(_passages(description), key=lambda passage: passage[2])[::-1]
    _replace(session, owner_id, recording_id, Passage.kind != _TAG, passages)


def index_tag(
    session: Session, owner_id: str, recording_id: str, tag_id: str, time: float, said: str
) -> None:
    which = (Passage.kind == _TAG) & (Passage.item_id == tag_id)
    _replace(session, owner_id, recording_id, which, [(_TAG, tag_id, time, said)])


def _replace(
    session: Session,
    owner_id: str,
    recording_id: str,
    which: ColumnElement[bool],
    passages: list[_Entry],
) -> None:
    """If only texts have changed, as after most edits, the other rows are left alone."""
    which &= Passage.recording_id == recording_id
    columns = (Passage.id, Passage.kind, Passage.item_id, Passage.start, Passage.text)
    old = session.execute(select(*columns).where(which).order_by(Passage.id)).all()
    new = [entry for entry in passages if entry[3]]
    if {row.text for row in old} - {entry[3] for entry in new}:
        erase_later(session)

    def fields(entry: _Entry) -> Json:
        indexed = " ".join([f"_{owner_id}", *words(entry[3])])
        named = zip(("kind", "item_id", "start", "text"), entry, strict=True)
        return {"recording_id": recording_id, "words": indexed, **dict(named)}

    if [tuple(row[1:4]) for row in old] == [entry[:3] for entry in new]:
        pairs = zip(old, new, strict=True)
        rows = [fields(entry) | {"id": row.id} for row, entry in pairs if row.text != entry[3]]
        # The index follows deletions and insertions, not updates.
        for row in rows:
            session.execute(delete(Passage).filter_by(id=row["id"]))
    else:
        rows = list(map(fields, new))
        session.execute(delete(Passage).where(which))
    if rows:
        session.execute(insert(Passage), rows)


def search(
    session: Session, owner_id: str, query: str, limit: int, before: int | None = None
) -> list[Passage]:
    """Passages with a word that begins with each word of the query, the latest indexed first."""
    terms = [(word, len(word) >= _SHORTEST_PREFIX) for word in words(query)]
    if not terms:
        return []
    terms.append((f"_{owner_id}", False))
    key: ColumnElement[int]
    if session.get_bind().dialect.name == "sqlite":
        indexed = table("passage_words", column("rowid"))
        key, found = indexed.c.rowid, select(Passage).join(indexed, indexed.c.rowid == Passage.id)
        match = "passage_words MATCH :terms"
        wanted = " ".join(f'"{word}"{"*" * prefix}' for word, prefix in terms)
    else:
        key, found = Passage.__table__.c.id, select(Passage)
        match = "array_to_tsvector(string_to_array(words, ' ')) @@ CAST(:terms AS tsquery)"
        wanted = " & ".join(f"'{word}'{':*' * prefix}" for word, prefix in terms)
    found = found.where(text(match).bindparams(terms=wanted))
    if before is not None:
        found = found.where(key < before)
    return list(session.scalars(found.order_by(key.desc()).limit(limit)))


def _passages(description: Json) -> Iterator[_Entry]:
    yield "title", "", 0.0, description["title"]
    for person in description["people"]:
        first_seen = min((span[0] for span in person["seen"]), default=0.0)
        name = f"{person['name']}: " if person["name"] else ""
        yield "person", person["id"], first_seen, name + person["paragraph"]
    for scene in description["scenes"]:
        # A moment's paragraph names only some of its objects, and may not read its signs.
        listed = scene["objects"] if description["kind"] == "tour" else []
        parts = (thing.get(part) for thing in listed for part in ("phrase", "text"))
        rest = [part for part in dict.fromkeys(parts) if part and part not in scene["paragraph"]]
        passage = "\n".join(filter(None, [scene["paragraph"], "; ".join(rest)]))
        yield "scene", scene["id"], scene["start"], passage
    for slide in description["slides"]:
        yield "slide", slide["id"], slide["start"], "\n".join([slide["text"], *slide["figures"]])
    for speech in description["speech"]:
        yield "speech", speech["id"], speech["start"], speech["text"]
    # An automatic cue only repeats what it was made from.
    for cue in description["cues"]:
        if cue["review"] in ("edited", "added"):
            yield "cue", cue["id"], cue["start"], cue["text"]
