"""Reads a speakers file: names, pronouns and self-descriptions, as CSV or JSON."""

import csv
import io
import json
import re
import unicodedata
from pathlib import Path
from typing import Any, Literal

from charset_normalizer import from_bytes
from pydantic import BaseModel, Field, ValidationError

from pipeline.errors import BadInput

MOST_BYTES = 1_000_000
COLUMNS = {
    "name": ("name", "names", "fullname", "speakername", "presentername", "displayname"),
    "given": ("firstname", "givenname"),
    "family": ("lastname", "surname", "familyname"),
    # Beside a name, such a column holds a number or a yes.
    "speaker": ("speaker", "presenter", "panelist", "panellist"),
    "pronouns": ("pronouns", "pronoun", "preferredpronouns", "genderpronouns"),
    "description": ("description", "selfdescription", "visualdescription", "appearance"),
    "position": ("position",),
    "time": ("time", "at"),
}
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f]")
# What people type in a cell that they have nothing for.
_NOTHING = re.compile(r"(?i)[-–—?. ]*|#?n/a|none|null|tb[acd]")
_NAMING = {"name", "given", "speaker"}
_FIELDS = {alias: field for field, aliases in COLUMNS.items() for alias in aliases}


class Speaker(BaseModel):
    name: str
    pronouns: str = ""
    description: str = ""
    # Where there are several people: this one's place in the picture, or a time when it is theirs.
    position: Literal["left", "middle", "right"] | None = None
    time: float | None = Field(default=None, ge=0, allow_inf_nan=False)


def read_roster(path: Path) -> list[Speaker]:
    if not path.is_file():
        raise BadInput(f"There is no speakers file {path.name}.")
    if path.stat().st_size > MOST_BYTES:
        raise BadInput(f"The speakers file is larger than {MOST_BYTES // 10**6} MB.")
    decoded = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if decoded is None:
        raise BadInput("The speakers file is not text. Save it as CSV or JSON in UTF-8.")
    # A list pasted from a chat comes in a code fence.
    text = re.sub(r"(?m)^(```|//).*$", "", unicodedata.normalize("NFC", str(decoded)))
    text = text.strip("\ufeff\x1a \t\r\n")
    rows = _json_rows(text) if text.startswith(("[", "{")) else _csv_rows(text)
    speakers = [_speaker(place, row) for place, row in rows if any(row.values())]
    if not speakers:
        raise BadInput("The speakers file lists nobody.")
    known: dict[str, Speaker] = {}
    for speaker in speakers:
        if known.setdefault(speaker.name.casefold(), speaker) != speaker:
            raise BadInput(f"The speakers file lists {speaker.name} twice, differently.")
    return list(known.values())


def _field(heading: str) -> str | None:
    return _FIELDS.get(re.sub(r"\(.*\)|\byour\b|[^a-z]", "", heading.lower()))


def _json_rows(text: str) -> list[tuple[str, dict[str, Any]]]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"The speakers file is not valid JSON: {error}.") from error
    if isinstance(data, dict):
        lists = [value for value in data.values() if isinstance(value, list)]
        data = lists[0] if len(lists) == 1 and not any(map(_field, data)) else [data]
    if not all(isinstance(entry, dict) for entry in data):
        raise BadInput('The speakers file must be a list such as [{"name": "..."}].')
    return [(f"entry {number}", entry) for number, entry in enumerate(data, 1)]


def _csv_rows(text: str) -> list[tuple[str, dict[str, Any]]]:
    """The header is the first row that has a name column, under the separator that fits best."""
    lines = io.StringIO(text, newline=None).readlines()
    headers = [
        (number, mark, [cell.strip() for cell in line.split(mark)])
        for number, line in enumerate(lines[:20])
        for mark in ",;\t|"
        if _NAMING & set(map(_field, line.split(mark)))
    ]
    if not headers:
        raise BadInput("The speakers file needs a header row such as: name,pronouns,description")
    first, mark, header = max(headers, key=lambda found: sum(bool(_field(c)) for c in found[2]))
    reader = csv.reader(lines[first + 1 :], delimiter=mark, skipinitialspace=True, strict=True)
    rows = []
    try:
        for cells in reader:
            place = f"line {first + 1 + reader.line_num}"
            if any(cell.strip() for cell in cells[len(header) :]):
                raise BadInput(
                    f"The speakers file, {place}, has more cells than its header. "
                    f"Put quotes around text that holds '{mark}'."
                )
            cells = [cell.strip() for cell in cells]
            if cells != header:
                rows.append((place, dict(zip(header, cells, strict=False))))
    except csv.Error as error:
        line = first + 1 + reader.line_num
        raise BadInput(f"The speakers file, line {line}, has a misplaced quote.") from error
    return rows


def _speaker(place: str, row: dict[str, Any]) -> Speaker:
    values = {
        field: " ".join(_CONTROL.sub(" ", value).split()) if isinstance(value, str) else value
        for heading, value in row.items()
        if (field := _field(heading)) and not _NOTHING.fullmatch(str(value).strip())
    }
    whole = " ".join(str(values[part]) for part in ("given", "family") if part in values)
    if not values.setdefault("name", whole or values.get("speaker")):
        raise BadInput(f"The speakers file, {place}, has no name.")
    if isinstance(position := values.get("position"), str):
        values["position"] = re.sub("cent(er|re)", "middle", position.lower().rstrip("."))
    if isinstance(time := values.get("time"), str) and re.fullmatch(r"\d+(:\d\d){1,2}", time):
        values["time"] = sum(int(n) * 60**power for power, n in enumerate(time.split(":")[::-1]))
    try:
        return Speaker(**values)
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadInput(f"The speakers file, {place}, {fault['loc'][0]}: {fault['msg']}.") from error
