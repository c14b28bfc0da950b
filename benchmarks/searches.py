"""Whole searches in one picture, with the real models, for a user who follows all advice.

python benchmarks/searches.py PICTURE THING...
"""

import sys
from pathlib import Path

from pipeline.explore.search.guide import Search, Waypoint, guide
from pipeline.explore.search.looking import look_into_picture
from pipeline.explore.search.relations import load_relations
from pipeline.explore.search.words import wanted
from pipeline.media.picture import read_picture
from pipeline.models.roles import Models
from pipeline.scene.panorama import is_panorama


def main(path: Path, requests: list[str], models: Models) -> None:
    picture, relations = read_picture(path, side=4096), load_relations(models.settings.relations)
    panoramic = is_panorama(picture)
    for request in requests:
        thing, looks, to = wanted(request, models.settings), [], Waypoint()
        while to:
            looks.append(look_into_picture(picture, panoramic, thing, to, to.fov, models))
            guidance = guide(Search(looks=looks), relations)
            to = guidance.next
        print(f"{len(looks)} looks. {guidance.text}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:], Models())
