import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data

from pipeline.models.detector import Detection
from pipeline.paragraph.picture import subjects
from pipeline.paragraph.scene import describe_scene, grounding
from pipeline.paragraph.thresholds import Thresholds
from pipeline.scene.sights import Sight
from tests.evaluation.world import DOG, PERSON, World, red_picture

CUP = Detection("cup", (0.02, 0.8, 0.1, 0.9), 0.99)
OTHER = Detection("person", (0.0, 0.1, 0.3, 0.95), 0.99)
TRUE = ("guitar", "beach", "red shirt", "wearing shirt", "standing", "a woman", "wheelchair")


def told(models, draft, detections=(PERSON,), gender_words=False, sights=(), **world):
    world = World(draft, detections, **{"true": TRUE, "denied": ["this place"]} | world)
    found = describe_scene(
        red_picture(), detections, world.models(models), gender_words, None, sights
    )
    return found.paragraph


@pytest.mark.parametrize(
    ("draft", "paragraph"),
    [
        ("A woman is standing on a beach with a horse.", "A person is standing on a beach."),
        ("A woman is holding a guitar and a violin.", "A person is holding a guitar."),
        ("A happy Asian nurse is standing on a beach.", "A person is standing on a beach."),
        (
            "Marie Curie is a woman. She is standing on a beach in Paris.",
            "A person is standing on a beach.",
        ),
        (
            "A woman is standing on a beach, enjoying her holiday.",
            "A person is standing on a beach.",
        ),
        (
            "A woman is sitting in a wheelchair on the left.",
            "The picture shows a person in the middle.",
        ),
        ("A woman is not holding a guitar.", "The picture shows a person in the middle."),
        ("A woman is probably holding a guitar.", "The picture shows a person in the middle."),
        ("A woman is holding a guitar or a banjo.", "The picture shows a person in the middle."),
        ('A woman is holding a guitar that says "Fender".', "A person is holding a guitar."),
        ("A woman is standing on a beach. There is a guitar", "A person is standing on a beach."),
    ],
)
def test_only_checked_parts_are_retold(models, draft, paragraph):
    assert told(models, draft) == paragraph


def test_gender_words_are_used_only_when_asked_and_confirmed(models):
    draft = "A woman is standing on a beach. She is wearing a red shirt."
    assert told(models, draft, gender_words=True).startswith("A woman is standing")
    assert not re.search(r"(?i)\b(woman|she)\b", told(models, draft))
    assert told(models, "A man is standing on a beach.", gender_words=True).startswith("A person ")


def test_a_colour_must_be_in_the_pixels(models):
    true = ("wearing jacket", "red jacket", "green jacket")
    assert "a red jacket" in told(models, "A woman is wearing a red jacket.", true=true)
    assert "wearing a jacket" in told(models, "A woman is wearing a green jacket.", true=true)


def test_a_jug_is_no_person(models):
    assert "near" not in told(models, "A dog is standing near a pitcher.", [PERSON, DOG])


def test_the_setting_is_named_once(models):
    assert told(models, "A cat.", [], denied=[]) == "The setting looks like a beach."
    assert "setting" not in told(models, "A woman is standing on a beach.", denied=[])


def test_the_captioner_must_stand_by_its_words(models):
    assert "guitar" not in told(models, "A woman is holding a guitar.", denied=["guitar"])


def test_counts_and_sides_come_from_boxes(models):
    large_cup = Detection("cup", (0, 0.6, 0.2, 1), 0.99)
    paragraph = told(models, "There are three dogs on the left.", [DOG, large_cup])
    assert paragraph == "The picture shows a dog. There is also a cup on the left."


def test_a_small_thing_that_no_draft_names_is_not_told(models):
    assert told(models, "There is a dog.", [DOG, CUP]) == "The picture shows a dog."


def test_a_word_that_needs_its_sentence_is_not_told_alone(models):
    draft = "There is a dog. There is silver, a kitchen and a guitar."
    paragraph = told(models, draft, [DOG], true=("silver", "kitchen", "guitar"))
    assert paragraph == "The picture shows a dog. There is also a guitar."


def test_sights_add_what_the_drafts_miss_if_the_captioner_agrees(models):
    places = [("stairs", 0), ("archway", 0.7), ("archway", 0.8), ("fountain", 0.4), ("cat", 0.4)]
    sights = [Sight(label, (x, 0, x + 0.2, 0.5), 0.9) for label, x in places]
    assert told(models, "There is a dog.", [DOG], sights=sights, denied=["fountain", "place"]) == (
        "The picture shows a dog. There are also stairs on the left. "
        "On the right, there are archways."
    )


def test_a_painted_person_is_not_there(models):
    painting = Sight("painting", (0.2, 0, 0.75, 1), 0.9)
    paragraph = told(models, "A woman is standing on a beach.", sights=[painting], true=())
    assert paragraph == "The picture shows a painting in the middle."


def test_nobody_holds_what_is_far_from_them(models):
    assert "holding" not in told(models, "A woman is holding a cup.", [PERSON, CUP])


def test_two_people_are_not_merged_into_one(models):
    draft = "A man is standing on a beach. He is holding a guitar."
    assert "One person is holding a guitar" in told(models, draft, [PERSON, OTHER])


def test_nothing_sure_gives_no_paragraph(models):
    assert told(models, "A man is riding a horse.", []) == ""


WORDS = (
    "a the woman dogs guitar horse is are has holding standing wearing with of on next to and "
    "or , there background red shirt group angry Indian left Bob while it"
)


@given(st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=16), st.booleans())
def test_no_draft_gets_a_guess_through(models, words, crowded):
    detections = [PERSON, DOG, *[OTHER] * crowded]
    paragraph = told(models, f"A {' '.join(words)}. The {' '.join(words)}.", detections)
    assert "dog" in paragraph
    assert not re.search(r"(?i)\b(woman|horse|angry|indian|bob|dogs)\b", paragraph)
    assert re.fullmatch(r"([A-Z][a-z]*(,? [\w-]+)+\. ?)+", paragraph)


def test_the_prompt_names_each_object_once_with_its_count():
    twice = Detection("dog", (0.61, 0.6, 0.95, 0.95), 0.95)
    unsure = Detection("cat", (0, 0, 1, 1), 0.5)
    found = grounding([PERSON, OTHER, DOG, twice, unsure], Thresholds())
    assert found == "The image contains two people and a dog. "


def test_subjects_are_no_passers_by_and_no_paintings(models):
    far = Detection("person", (0.9, 0.1, 0.95, 0.3), 0.99)
    real, painted = (
        World("").models(models),
        World("", true=["a painting of a person"]).models(models),
    )
    found = subjects(red_picture(), [PERSON, OTHER, far], real)
    assert [figure.body[0] < 0.2 for figure in found] == [True, False]
    assert subjects(red_picture(), [PERSON], painted) == []


@pytest.mark.weights
def test_a_real_photo(models):
    pixels = data.coffee()
    scene = describe_scene(pixels, models.detector.detect(pixels), models)
    assert re.search(r"\bcup\b.*\bspoon\b", scene.paragraph)
    assert not re.search(r"person|people|fork|knife", scene.paragraph)
    assert "cup" in {found.label for found in scene.objects}
