from pipeline.description import Change, Description, Person, Scene, Slide
from pipeline.explore.known import Known
from tests.explore.drawn import drawn_map

ADA = Person(id="a", paragraph="Ada wears a hat.", seen=[(0, 20)])
BOB = Person(id="b", paragraph="Bob wears a tie.", seen=[(10, 20)])
SLIDE = Slide(id="s", slide_id="s", start=15, end=30, title="Roots", text="Roots\nDo they sleep?")


def with_people(count):
    found = drawn_map()
    for region in found.regions[:count]:
        region.label = "person"
    return found


def test_a_webinar_answers_with_its_speakers_and_slide():
    ada = ADA.model_copy(update={"changes": [Change(time=8, text="The hat is off.")]})
    talk = Description(kind="webinar", duration=30, people=[ada], slides=[SLIDE])
    assert Known(talk, 1).scene() == "Ada wears a hat."
    assert Known(talk, 9).scene() == "Ada wears a hat. The hat is off."
    assert Known(talk, 30).scene() == "A slide is shown. Roots. Do they sleep?"
    assert Known(Description(kind="webinar", duration=30), 1).scene() is None


def test_a_name_is_given_only_where_it_can_be_nobody_elses():
    talk = Description(kind="webinar", duration=30, people=[ADA, BOB])
    one, two = with_people(1), with_people(2)
    assert Known(talk, 5).person(one.regions[0], one) == ADA.paragraph
    assert Known(talk, 5).person(one.regions[1], one) is None
    assert Known(talk, 5).person(two.regions[0], two) is None
    assert Known(talk, 15).person(one.regions[0], one) is None


def test_the_speakers_wishes_keep_the_models_off_them():
    scene = Scene(id="m", start=0, end=30, paragraph="A hall.")
    tour, two = Description(kind="tour", duration=30, people=[ADA], scenes=[scene]), with_people(2)
    assert Known(tour, 5).scene() is None
    assert Known(tour, 5, wishes=True).scene() == "A hall."
    assert Known(tour, 5, wishes=True).person(two.regions[0], two).endswith(ADA.paragraph)
    assert Known(tour, 25, wishes=True).person(two.regions[0], two) is None


def test_a_reviewers_words_come_first():
    scene = Scene(id="m", start=0, end=9, paragraph="The old mint.", review="edited")
    tour = Description(kind="tour", duration=30, scenes=[scene])
    assert [Known(tour, time).scene() for time in (3, 12)] == ["The old mint.", None]
