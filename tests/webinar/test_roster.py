import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errors import BadInput
from pipeline.webinar.roster import Speaker, read_roster

ZOE = Speaker(name="Zoë Ruiz", pronouns="she/her", description="Tall, red hair")
EXCEL = "sep=;\r\nName;Pronouns;Self-description\r\nZoë Ruiz;she/her;Tall, red hair\r\n;;\r\n"
TITLED = "Panel\n\nSpeaker\tPronouns\tDescription\n Zoë  Ruiz\tshe/her\tTall, red hair"


@pytest.mark.parametrize(
    "data",
    [
        'name,pronouns,description\nZoë Ruiz,she/her,"Tall, red hair"\n'.encode(),
        EXCEL.encode("cp1252"),
        TITLED.encode("utf-16"),
        f'{{"speakers": [{ZOE.model_dump_json()}]}}'.encode("utf-8-sig"),
    ],
)
def test_files_as_people_save_them(tmp_path, data):
    (tmp_path / "speakers").write_bytes(data)
    assert read_roster(tmp_path / "speakers") == [ZOE]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "header"),
        ("name\n", "nobody"),
        ("name,description\nAda,Tall, with red hair", "line 2, has more cells"),
        ('name,description\nAda,"Tall\nBo,Short', "misplaced quote"),
        ("name,pronouns\n,she/her", "line 2, has no name"),
        ("name,position\nAda,top", "position"),
        ("name,pronouns\nAda,she\nAda,they", "twice"),
        ('[{"name": "Ada"', "not valid JSON"),
        ('["Ada"]', "must be a list such as"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "speakers").write_text(text)
    with pytest.raises(BadInput, match=cause):
        read_roster(tmp_path / "speakers")


@given(st.text('ab é,;"<\n', min_size=1).filter(str.strip), st.sampled_from(",;\t"))
def test_any_description_survives_a_spreadsheet(tmp_path_factory, words, mark):
    text = io.StringIO()
    csv.writer(text, delimiter=mark).writerows(
        [["name", "description", "time"], ["Ada", words, "1:05"]]
    )
    path = tmp_path_factory.mktemp("roster") / "speakers.csv"
    path.write_bytes(text.getvalue().encode())
    assert read_roster(path) == [Speaker(name="Ada", description=" ".join(words.split()), time=65)]


@pytest.mark.parametrize(
    "text",
    [
        "First Name,Last Name,Email,Preferred Pronouns,Description\nZoë,Ruiz,z@x,she/her,N/A",
        "Timestamp,Your name,Your pronouns,Self-description,Time\n1/2/2026,Zoë Ruiz,she/her,-,#N/A",
        "Name,Speaker,Pronoun(s),Talk description\nZoë Ruiz,yes,she/her,Soil",
    ],
)
def test_lists_from_registration_forms(tmp_path, text):
    (tmp_path / "speakers").write_text(text, "utf-8")
    assert read_roster(tmp_path / "speakers") == [Speaker(name="Zoë Ruiz", pronouns="she/her")]
