from contextlib import closing
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from kgalign.graph import MissingImage
from kgalign_adapters.runs.thumbnails import PictureLog, Thumbnails, write_thumbnails
from runs.samples import A, graph, picture

FILES = {
    "0.png": picture(),
    "1.bmp": picture(size=(800, 400), kind="BMP"),
    "2.bmp": picture(size=(800, 400), kind="BMP"),
    "3.tif": picture(kind="TIFF"),
    "4.png": b"<svg onload=alert(1)>",
    "5.png": MissingImage("gone"),
}


def kept(path, **budget):
    """The format and size of each entity's thumbnail, when they are wanted last first."""
    pictured = graph(" ".join(f':e{name[0]} depiction "{name}" ; :n 1 .' for name in FILES), A)
    log = PictureLog(replace(pictured, read_images=lambda links: (FILES[link] for link in links)))
    assert list(log.graph.read_images(log.graph.image_links)) == list(FILES.values())
    write_thumbnails(path, [log], np.arange(6)[::-1, None], **budget)
    with closing(Thumbnails(path, [pictured])) as thumbnails:
        found = [thumbnails.get(0, node) for node in range(6)]
    return [each and (each[0], Image.open(BytesIO(each[1])).size) for each in found]


@pytest.mark.parametrize(("seconds", "second"), [(3600, ("image/webp", (160, 80))), (-1, None)])
def test_small_pictures_are_kept_and_large_ones_shrunk_while_time_lasts(tmp_path, seconds, second):
    assert kept(tmp_path / "thumbnails.zip", at_least=1, seconds=seconds) == [
        ("image/png", (40, 30)),
        second,
        ("image/webp", (160, 80)),
        ("image/webp", (40, 30)),
        None,
        None,
    ]
