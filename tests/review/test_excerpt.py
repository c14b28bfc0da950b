from hypothesis import given
from hypothesis import strategies as st

from pipeline.description import Change, Cue, Description, Person, Scene, Slide, Speech, Tag
from pipeline.review.disclosure import disclose
from pipeline.review.excerpt import UNDESCRIBED, excerpt
from tests.api.pages.walks import walk

times = st.integers(0, 39).map(float)
spans = st.tuples(times, st.integers(1, 12)).map(lambda pair: (pair[0], min(sum(pair), 40)))


def mark(start, end):
    return f"from{start:g}to{end:g}x"


@given(st.lists(spans, max_size=6), st.lists(spans, min_size=1, max_size=3))
def test_every_text_is_kept_if_and_only_if_it_lies_inside(items, chosen):
    tour = Description(kind="tour", duration=40, title="Outside", summary="Outside")
    tour.notes = tour.problems = ["Outside"]
    for number, (start, end) in enumerate(sorted(items)):
        span, text = {"id": str(number), "start": start, "end": end}, mark(start, end)
        tour.scenes.append(Scene(**span, paragraph=text, frame="frames/Outside.jpg"))
        tour.speech.append(Speech(**span, text=text))
        tour.slides.append(Slide(**span, slide_id="s", title="Outside", text="Outside"))
        tour.cues.append(Cue(**span, kind="note", review="added", text=text))
        tour.cues.append(Cue(**span, kind="scene", text="Outside"))
        tour.tags.append(Tag(id=str(number), time=start, text=mark(start, start + 1)))
        change = Change(time=start, text=mark(start, start + 1))
        person = {"paragraph": text, "brief": "Outside", "changes": [change]}
        tour.people.append(Person(id=f"p{number}", seen=[(start, end)], **person))
    cut = excerpt(tour, chosen)
    given = cut.model_dump_json()
    seconds = {second for start, end in chosen for second in range(int(start), int(end))}
    assert "Outside" not in given and cut.duration == len(seconds)
    for start, end in [*items, *((start, start + 1) for start, _ in items)]:
        assert (mark(start, end) in given) == (set(range(int(start), int(end))) <= seconds)
    assert all(0 <= one.start <= one.end <= cut.duration for one in (*cut.scenes, *cut.cues))

    told = disclose(tour, tour, chosen).model_dump_json()
    assert all(line.text in told for line in (*cut.speech, *cut.tags))


def test_a_guide_goes_with_the_frame_of_their_paragraph_and_a_name_with_its_words():
    tour = walk()
    tour.people[0].paragraph += " Priya carries a flag."
    assert excerpt(tour, [(4, 8)]).people == []
    [unnamed] = excerpt(tour, [(0, 4)]).people
    assert (unnamed.name, unnamed.paragraph) == (None, "The guide wears a turquoise coat.")
    [named] = excerpt(tour, [(0, 4), (4, 8)]).people
    assert (named.name, len(named.changes)) == ("Priya Raman", 1)


def test_a_moment_that_a_later_run_made_longer_is_not_described():
    tour = walk()
    tour.scenes[2:] = [tour.scenes[2].model_copy(update={"end": 16})]
    cut = excerpt(tour, [(4, 8), (12, 16)])
    assert [one.paragraph for one in cut.scenes] == [tour.scenes[1].paragraph, UNDESCRIBED]
