from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from pipeline.description import Scene, SceneObject
from pipeline.errors import BadInput, ModelUnavailable
from pipeline.explore.depth import load_depth
from pipeline.explore.gauge import Gauge
from pipeline.explore.rgbd import pair_with
from pipeline.media.frames import frame_at
from pipeline.media.picture import keep_frame
from pipeline.media.recording import probe
from pipeline.models.roles import Models
from pipeline.options import Options
from pipeline.scene.tracking import Step
from pipeline.settings import Settings
from pipeline.work import FolderStore, Work
from tests.scene.street import texture
from tests.webinar.stage import film

PHOTO = np.dstack([texture(0, (320, 240), 3)] * 3)
LEFT, RIGHT = (0.15, 0.3, 0.45, 0.7), (0.6, 0.3, 0.9, 0.7)


def metres(left=1.5, right=10.5):
    values = np.full((120, 160), float(right))
    values[30:90, 20:76] = left
    return values


def save(path, values):
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(values).save(path)
    return path


def millimetres(path, *distances):
    return save(path, (metres(*distances) * 1000).astype(np.uint16))


def pair(near=20, far=3):
    """A panel on the left, before a wall. The arguments are their disparities."""
    left, right = PHOTO.copy(), np.roll(PHOTO, -far, axis=1)
    panel = texture(5, (112, 120), 3)[..., None]
    left[60:180, 40:152], right[60:180, 40 - near : 152 - near] = panel, panel
    return left, right


def placed(gauge, folder, times=(0,)):
    """Each scene's words for a thing on the left and one on the right, and its stored depth."""
    store = FolderStore(folder / "analysis")
    objects = [
        SceneObject(id=str(box), label="gizmo", box=box, direction="ahead", score=1)
        for box in (LEFT, RIGHT)
    ]
    frames = [keep_frame(store, time, PHOTO) for time in times]
    scenes = [Scene(id=f, start=0, end=0, paragraph="", objects=objects, frame=f) for f in frames]
    return [
        ([thing.distance for thing in scene.objects], load_depth(store, scene.depth))
        for scene in gauge.place(scenes, Work(store))
    ]


def gauge_of(source, depth=None, settings=None, **options):
    return Gauge(source, depth, Options(**options), Models(settings))


@pytest.fixture
def photo(tmp_path):
    return save(tmp_path / "color-1.png", PHOTO)


@pytest.mark.parametrize(
    ("name", "units", "kind", "stated", "note"),
    [
        ("d.png", 1000, np.uint16, None, "millimetres"),
        ("d.pgm", 1000, np.uint16, None, "millimetres"),
        ("d.png", 5000, np.uint16, None, "1/5000 m"),
        ("d.tif", 1, np.float32, None, "as metres"),
        ("d.png", 256, np.uint16, 256, ""),
    ],
)
def test_every_unit_gives_the_same_distances(tmp_path, photo, name, units, kind, stated, note):
    file = save(tmp_path / name, (metres() * units).astype(kind))
    gauge = gauge_of(photo, file, depth_scale=stated)
    ((words, depth),) = placed(gauge, tmp_path)
    assert (words, depth.metric, depth.of(LEFT)) == (["near", "far"], True, 1.5)
    assert note in "".join(gauge.notes) and bool(note) == bool(gauge.notes)


def test_a_pgm_with_a_low_maximum_is_not_stretched(tmp_path, photo):
    file = tmp_path / "d.pgm"
    file.write_bytes(b"P5 160 120 10500\n" + (metres() * 1000).astype(">u2").tobytes())
    assert placed(gauge_of(photo, file), tmp_path)[0][1].of(LEFT) == 1.5


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ((metres(3, 8) * 1000).astype(np.uint16), "unit is unclear.*--depth-scale"),
        ((metres().T * 1000).astype(np.uint16), "120 by 160 pixels"),
        (np.zeros((120, 160), np.uint16), "blank"),
        (metres().astype(np.uint8), "not a depth picture"),
        (PHOTO, "not a depth picture"),
    ],
)
def test_depth_that_cannot_be_trusted_is_refused_with_its_cause(tmp_path, photo, values, cause):
    with pytest.raises(BadInput, match=cause):
        gauge_of(photo, save(tmp_path / "d.png", values))


def test_a_truncated_or_missing_depth_picture(tmp_path, photo):
    file = millimetres(tmp_path / "d.png")
    file.write_bytes(file.read_bytes()[:120])
    with pytest.raises(BadInput, match="damaged"):
        gauge_of(photo, file)
    with pytest.raises(BadInput, match="no depth picture or folder"):
        gauge_of(photo, tmp_path / "none")


def test_each_photo_of_a_folder_gets_its_own_depth_and_the_key_follows_it(tmp_path, photo):
    save(tmp_path / "color-2.png", PHOTO)
    millimetres(tmp_path / "depth-1.png")
    with pytest.raises(BadInput, match=r"color-2\.png"):
        gauge_of(tmp_path, tmp_path)
    millimetres(tmp_path / "depth-02.png", 12, 1)
    gauge = gauge_of(tmp_path, tmp_path)
    found = [words for words, _ in placed(gauge, tmp_path, (0, 5))]
    assert found == [["near", "far"], ["far", "near"]]
    millimetres(tmp_path / "depth-02.png", 11, 1)
    assert gauge_of(tmp_path, tmp_path).key != gauge.key


@given(st.sets(st.integers(0, 3000), min_size=1), st.randoms())
def test_pairing_goes_by_number_whatever_the_order_and_padding(numbers, random):
    photos = [Path(f"IMG_{n:04}.jpg") for n in numbers]
    files = [Path(f"depth-{n}.png") for n in numbers]
    assert pair_with(photos, random.sample(files, len(files))) == files


def test_pairing_by_timestamp_and_what_is_ambiguous():
    files = [Path("1305031102.160407.png"), Path("1305031102.194330.png")]
    assert pair_with([Path("1305031102.211214.png")], files) == files[1:]
    for photos, depths, cause in [
        (["1305031103.211214.png"], files, "No depth picture"),
        (["a1.jpg"], ["x1.png", "y1.png"], "Both x1.png and y1.png"),
        (["a1.jpg", "b1.jpg"], ["x1.png"], "fits both"),
    ]:
        with pytest.raises(BadInput, match=cause):
            pair_with([*map(Path, photos)], [*map(Path, depths)])


def test_a_recording_takes_one_depth_picture_a_frame(tmp_path):
    film(tmp_path / "walk.mp4", 2, lambda time: PHOTO)
    recording = probe(tmp_path / "walk.mp4", Settings())
    for at in range(10):
        if at == 9:
            with pytest.raises(BadInput, match="Frames: 10; depth pictures: 9"):
                gauge_of(recording, tmp_path / "depth")
        millimetres(tmp_path / f"depth/{at + 5}.png", 3 - at / 5, 5)
    gauge = gauge_of(recording, tmp_path / "depth")
    ((_, depth),) = placed(gauge, tmp_path, [1])
    assert depth.of(LEFT) == 2
    assert depth.closing[30, 24] > 0.5 > abs(depth.closing[30, 60])
    step = Step(time=1.5, box=LEFT, detected=True)
    gauge.sound([step], frame_at(recording, 1.5))
    assert step.depth == pytest.approx(1.6, abs=0.002)


def test_stereo_is_in_metres_only_with_a_baseline(tmp_path):
    file = save(tmp_path / "pair.png", np.hstack(pair()))
    rig = Settings(stereo_baseline=0.25, field_of_view=90)
    ((words, depth),) = placed(gauge_of(file, None, rig, stereo=True), tmp_path)
    assert words == ["near", "far"]
    assert (depth.of(LEFT), depth.of(RIGHT)) == pytest.approx((2, 13.3), rel=0.05)
    ((_, depth),) = placed(gauge_of(file, stereo=True), tmp_path)
    assert not depth.metric and depth.of(RIGHT) / depth.of(LEFT) == pytest.approx(6.7, rel=0.1)


def test_a_stereo_recording_whose_lenses_converge_keeps_the_order(tmp_path):
    film(tmp_path / "pair.mp4", 1, lambda time: np.hstack(pair(8, -9)))
    recording = probe(tmp_path / "pair.mp4", Settings(), stereo=True)
    gauge = gauge_of(recording, None, Settings(stereo_baseline=0.1), stereo=True)
    ((_, depth),) = placed(gauge, tmp_path)
    assert not depth.metric and depth.of(LEFT) < depth.of(RIGHT)


GROUND = np.stack([np.roll(row, -2 - at // 16, axis=0) for at, row in enumerate(PHOTO)])


@pytest.mark.parametrize(
    ("halves", "cause"),
    [
        ((PHOTO, PHOTO[::-1]), "don't show one scene"),
        ((PHOTO, PHOTO), "are the same"),
        ((GROUND, PHOTO), "swap the halves"),
    ],
)
def test_what_is_no_stereo_pair_is_refused(tmp_path, halves, cause):
    with pytest.raises(BadInput, match=cause):
        gauge_of(save(tmp_path / "pair.png", np.hstack(halves)), stereo=True)


def test_with_no_source_nothing_is_stored(tmp_path, photo):
    assert placed(gauge_of(photo), tmp_path) == [([None, None], None)]


def test_a_named_depth_model_is_loaded_and_its_kind_of_output_understood(tmp_path, photo):
    import torch
    import transformers as tf

    backbone = tf.Dinov2Config(
        hidden_size=16,
        num_hidden_layers=4,
        num_attention_heads=2,
        image_size=56,
        out_indices=[1, 2, 3, 4],
        reshape_hidden_states=False,
    )
    torch.manual_seed(0)
    for kind in ("relative", "metric"):
        config = tf.DepthAnythingConfig(
            backbone_config=backbone,
            reassemble_hidden_size=16,
            neck_hidden_sizes=[8] * 4,
            fusion_hidden_size=8,
            head_hidden_size=8,
            initializer_range=0.1,
            depth_estimation_type=kind,
        )
        model = tf.DepthAnythingForDepthEstimation(config).eval()
        torch.nn.init.constant_(model.head.conv3.bias, 1)
        model.save_pretrained(tmp_path / kind)
        processor = tf.DPTImageProcessor(size={"height": 56, "width": 56})
        processor.save_pretrained(tmp_path / kind)
        settings = Settings(depth_model=str(tmp_path / kind), precision="float32")
        ((_, depth),) = placed(gauge_of(photo, None, settings), tmp_path)
        with torch.inference_mode():
            output = model(**processor(images=PHOTO, return_tensors="pt")).predicted_depth[0]
        ours = np.array(Image.fromarray(depth.values).resize((56, 56)))
        likeness = np.corrcoef(ours.ravel(), output.ravel())[0, 1]
        assert not depth.metric and likeness * (1 if kind == "metric" else -1) > 0.5
    with pytest.raises(ModelUnavailable, match="depth model"):
        placed(gauge_of(photo, None, Settings(depth_model=str(tmp_path))), tmp_path)


def test_depth_is_turned_with_a_levelled_key_frame(photo, tmp_path):
    store = FolderStore(tmp_path / "analysis")
    # The near panel was on the left, so a quarter turn anticlockwise puts it below.
    boxes = ((0.3, 0.55, 0.7, 0.85), (0.3, 0.1, 0.7, 0.4))
    objects = [SceneObject(id="", label="x", box=box, direction="ahead", score=1) for box in boxes]
    frame = keep_frame(store, 0, np.rot90(PHOTO).copy())
    scene = Scene(id="", start=0, end=5, paragraph="", objects=objects, frame=frame, turn=90)
    [found] = gauge_of(photo, millimetres(tmp_path / "d.png")).place([scene], Work(store))
    assert [thing.distance for thing in found.objects] == ["near", "far"]
    assert load_depth(store, found.depth).values.shape == (160, 120)
