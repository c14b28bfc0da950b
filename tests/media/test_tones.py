import av
import numpy as np
import pillow_heif
import pytest

from pipeline.media.frames import frame_at
from pipeline.media.picture import read_picture
from pipeline.media.recording import probe
from pipeline.settings import Settings

PQ, HLG = 16, 18
COLOURS = np.array([[255] * 3, [128] * 3, [30] * 3, [200, 30, 30], [30, 60, 180], [255, 128, 0]])
TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])
LUMINANCE = [0.2627, 0.678, 0.0593]


def signal(transfer, white):
    """Patches of the colours as BT.2100 encodes them, with white at so many nits."""
    nits = (COLOURS[None].repeat(32, 0).repeat(32, 1) / 255) ** 2.4 @ TO_BT2020.T * white
    if transfer == PQ:
        power = (nits / 10_000) ** 0.1593017578125
        return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    scene = nits / 1000 * ((nits / 1000 @ LUMINANCE) ** (-1 / 6))[..., None]
    bright = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)


def filmed(path, transfer, white):
    rgb = signal(transfer, white)
    luma = rgb @ LUMINANCE
    blue, red = (rgb[..., 2] - luma) / 1.8814, (rgb[..., 0] - luma) / 1.4746
    planes = np.stack([64 + 876 * luma, 512 + 896 * blue, 512 + 896 * red]).round().astype("<u2")
    with av.open(str(path), "w") as container:
        stream = container.add_stream("ffv1", 1, width=192, height=32, pix_fmt="yuv444p10le")
        codec = stream.codec_context
        codec.color_trc, codec.color_primaries, codec.colorspace = transfer, 9, 9
        frame = av.VideoFrame(192, 32, "yuv444p10le")
        for plane, values in zip(frame.planes, planes, strict=True):
            plane.update(values.tobytes())
        container.mux(stream.encode(frame) + stream.encode(None))
    return frame_at(probe(path, Settings()), 0)


@pytest.mark.parametrize("transfer", [PQ, HLG])
def test_hdr_gives_the_colours_that_were_filmed(tmp_path, transfer):
    frame = filmed(tmp_path / "a.mkv", transfer, 203)
    patches = frame.pixels()[16, 16::32].astype(int)
    assert np.abs(patches - COLOURS)[1:5].max() <= 12
    assert patches[0].min() > 220
    assert frame.thumbnail[90, 26:160:53].tolist() == pytest.approx([218, 126, 42], abs=5)


@pytest.mark.parametrize("transfer", [PQ, HLG])
def test_sunlit_colours_keep_their_hue(tmp_path, transfer):
    white, grey, _, red, _, orange = filmed(tmp_path / "a.mkv", transfer, 700).pixels()[16, 16::32]
    assert white.min() > grey.max() + 20
    assert red.tolist() == pytest.approx([245, 37, 37], abs=14)
    assert orange[:2].tolist() == pytest.approx([250, 126], abs=8)


def test_an_hdr_photo_is_mapped_too(tmp_path):
    levels = (signal(PQ, 203) * 65535).astype("<u2")
    pillow_heif.from_bytes("RGB;16", (192, 32), levels.tobytes()).save(
        tmp_path / "a.hif", transfer_characteristics=PQ, color_primaries=9, quality=-1, chroma=444
    )
    assert np.abs(read_picture(tmp_path / "a.hif")[16, 16::32] - COLOURS)[1:5].max() <= 14
