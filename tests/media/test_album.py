import pytest
from PIL import ExifTags, Image

from pipeline.errors import BadInput
from pipeline.intake import check
from pipeline.media.album import photos_in
from pipeline.settings import Settings


def photo(path, taken=None, mode="RGB"):
    exif = Image.Exif()
    if taken:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
    Image.new(mode, (16, 16)).save(path, exif=exif.tobytes())


def names(folder):
    return [path.name for path in photos_in(folder)]


def test_photos_come_in_order_of_taking(tmp_path):
    photo(tmp_path / "IMG_9999.JPG", "2026:05:01 09:59:59")
    photo(tmp_path / "IMG_0001.heic", "2026:05:01 10:00:00")
    photo(tmp_path / "DSC_5.jpg", "2026:05:02 08:00:00")
    assert names(tmp_path) == ["IMG_9999.JPG", "IMG_0001.heic", "DSC_5.jpg"]


def test_without_a_time_for_each_they_come_by_name_as_people_count(tmp_path):
    photo(tmp_path / "walk 10.jpg", "2026:05:01 09:00:00")
    photo(tmp_path / "Walk 9.jpg", "2026:05:01 10:00:00")
    photo(tmp_path / "walk 11.jpg", "0000:00:00 00:00:00")
    assert names(tmp_path) == ["Walk 9.jpg", "walk 10.jpg", "walk 11.jpg"]


def test_depth_maps_and_hidden_files_are_no_photos(tmp_path):
    for name in ("color-1.png", "._color-1.png", "depths of the cave.png"):
        photo(tmp_path / name)
    photo(tmp_path / "depth-1.png", mode="I;16")
    assert names(tmp_path) == ["color-1.png", "depths of the cave.png"]


def test_a_folder_is_refused_only_if_no_photo_can_be_read(tmp_path):
    (tmp_path / "1.jpg").write_bytes(b"\xff\xd8\xff")
    with pytest.raises(BadInput, match="no photo that can be read"):
        check(tmp_path, None, None, Settings())
    photo(tmp_path / "2.jpg")
    check(tmp_path, None, None, Settings())
    assert names(tmp_path) == ["1.jpg", "2.jpg"]
