import pytest

from pipeline.errors import BadInput
from pipeline.speech.captions import read_captions

ZOOM = (
    "WEBVTT\n\n1\n00:00:01.500 --> 00:00:03.400\nAda Ng: Welcome, everyone.\n\n"
    "2\n00:00:04.000 --> 00:00:06.000\nZoë Ruiz: Thanks & hello.\n"
)
TEAMS = (
    "WEBVTT\n\n7c1e/13-0\n0:0:1.5 --> 0:0:3.4\n<v Ada Ng>Welcome,\neveryone.</v>\n\n"
    "NOTE Confidence: 0.9\n\n7c1e/32-0\n0:0:4.0 --> 0:0:6.0\n<v Zoë Ruiz>Thanks &amp; hello.</v>\n"
)
UNORDERED = (
    "2\n00:00:04,000 --> 00:00:06,000\nZoë Ruiz: Thanks & hello.\n\n\n"
    "3\n00:00:07,000 --> 00:00:08,000\n\n\n"
    "1\n00:00:01,500 --> 00:00:03,400\n{\\an8}Ada Ng: <i>Welcome, everyone.</i>\x00\n"
)
SBV = (
    "0:00:01.500,0:00:03.400\nAda Ng: Welcome,[br]everyone.\n\n"
    "0:00:04.000,0:00:06.000\nZoë Ruiz: Thanks & hello.\n"
)
CLEAN = [(1.5, 3.4, "Ada Ng", "Welcome, everyone."), (4.0, 6.0, "Zoë Ruiz", "Thanks & hello.")]


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "talk.vtt").write_bytes(text.encode(encoding))
        return [(s.start, s.end, s.speaker, s.text) for s in read_captions(tmp_path / "talk.vtt")]

    return read


def track(*texts):
    return "WEBVTT\n\n" + "".join(
        f"00:{n:02d}.000 --> 00:{n + 1:02d}.000\n{text}\n\n" for n, text in enumerate(texts)
    )


@pytest.mark.parametrize("text", [ZOOM, TEAMS, UNORDERED, SBV], ids=["zoom", "teams", "srt", "sbv"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_apps_save_them(read, text, encoding, newline):
    assert read(text.replace("\n", newline), encoding) == CLEAN


@pytest.mark.parametrize("blank", ["\n", "\n \n", "\n\n\n"])
def test_files_as_people_space_them(read, blank):
    assert read(ZOOM.replace("\n\n", blank)) == CLEAN


def test_rolling_captions_give_each_line_once(read):
    rolling = track(
        " \nthe<00:00:00.300><c> first</c><00:00:00.600><c> line</c>",
        "the first line\n ",
        "the first line\nthe<00:00:02.300><c> second</c>",
        "the second\n ",
        "the second\nend",
    )
    assert [(start, text) for start, _, _, text in read(rolling)] == [
        (0, "the first line"),
        (2, "the second"),
        (4, "end"),
    ]


def test_words_that_are_really_repeated_or_look_like_markup_stay(read):
    texts = ["No.", "No.", "No.", "if x < 3 and y > 2", "use <script> and R&D&copy", "1984"]
    assert [row[3] for row in read(track(*texts))] == texts


def test_a_colon_alone_makes_no_speaker(read):
    texts = [
        "Note: it rains.",
        "HOST: Hello.",
        "The point is this: go.",
        "Yes.",
        "At 10:30.",
        "Ok.",
    ]
    assert [row[2] for row in read(track(*texts))] == [None, "HOST", None, None, None, None]


def test_zoom_names_are_whatever_people_typed(read):
    rows = read(track("jsmith: Hi.", "Dr. Li (she/her): Note: it rains.", "jsmith: Yes."))
    assert [row[2:] for row in rows[:2]] == [
        ("jsmith", "Hi."),
        ("Dr. Li (she/her)", "Note: it rains."),
    ]


def test_two_voices_in_one_caption(read):
    rows = read(track("<v Ada>Ready?</v>\n<v.loud Bo>Yes!"))
    assert [row[2:] for row in rows] == [("Ada", "Ready?"), ("Bo", "Yes!")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no timed captions"),
        ("Ada: hello, everyone\n", "no timed captions"),
        (ZOOM.replace("00:00:04.000", "00:00:O4.000"), "line 8 has times that cannot be read"),
        (ZOOM.replace("00:00:06.000", "00:00:02.000"), "line 8 ends before it starts"),
    ],
)
def test_a_broken_file_names_its_fault(read, text, cause):
    with pytest.raises(BadInput, match=cause):
        read(text)


def test_a_missing_file(tmp_path):
    with pytest.raises(BadInput, match="No such file"):
        read_captions(tmp_path / "none.vtt")
