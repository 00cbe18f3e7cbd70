"""Images from disk and from the graph itself, and what a graph may not make kgalign read."""

import re
import struct
import zlib
from base64 import b64encode
from io import BytesIO
from urllib.parse import quote

import pytest
from PIL import Image

from inputs.graphs import EX, HEADER, hue, picture, write
from kgalign.graph import MissingImage
from kgalign_adapters import load
from kgalign_adapters.read.images import svg
from kgalign_adapters.read.images.folders import OUTSIDE
from kgalign_adapters.read.images.pixels import SMALL_SIDE, small_copy
from kgalign_adapters.read.images.thumbnails import identity_of, urls_to_try
from kgalign_adapters.read.limits import MAX_IMAGE_BYTES


def drawing(inside="", size='width="20" height="10"'):
    namespaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f'<svg {namespaces} {size}><rect width="100%" height="100%" fill="blue"/>{inside}</svg>'


def opened(folder, *links, **options):
    graph = load(write(folder / "g.ttl", HEADER + ":a :p 1 ."), downloads=None, **options)
    return list(graph.read_images(links))


def huge_png():
    header = b"IHDR" + struct.pack(">II", 9000, 9000) + picture()[24:29]
    return picture()[:12] + header + struct.pack(">I", zlib.crc32(header)) + picture()[33:]


def test_every_format_opens_from_the_graphs_folder(tmp_path):
    kinds = ["JPEG", "PNG", "WEBP", "GIF", "TIFF"]
    for kind in kinds:
        write(tmp_path / f"img/a b.{kind}", picture("blue", kind))
    write(tmp_path / "img/a b.svg", drawing())
    links = ", ".join(f"<img/a%20b.{kind}>" for kind in [*kinds, "svg"])
    graph = load(write(tmp_path / "g.ttl", f'{HEADER} :a foaf:depiction {links}, "img/a b.PNG" .'))
    assert [hue(file) for file in graph.read_images(graph.image_links)] == ["blue"] * 7


def test_data_uris(tmp_path):
    links = [f"data:image/png;base64,{b64encode(picture()).decode()}", f"data:image/svg+xml,{quote(drawing())}"]
    red, blue, bad = opened(tmp_path, *links, "data:image/png;base64,A")
    assert (hue(red), hue(blue), bad) == ("red", "blue", MissingImage("a damaged data: URI"))


def test_the_image_folder_is_searched_by_the_longest_unique_ending(tmp_path):
    for name, colour in {
        "1/full/max/0/default.jpg": "red",
        "2/full/max/0/default.jpg": "blue",
        "x/Cafe\u0301 1.png": "green",
    }.items():
        write(tmp_path / "img" / name, picture(colour))
    links = [f"{EX}iiif/{number}/full/max/0/default.jpg" for number in (2, 1, 3)] + [
        f"{EX}Caf%C3%A9_1.png?width=300",
        f"{EX}none.png",
    ]
    two, one, three, cafe, none = opened(tmp_path, *links, images=tmp_path / "img")
    assert (hue(two), hue(one), hue(cafe)) == ("blue", "red", "green")
    assert isinstance(three, MissingImage) and none == MissingImage("not in the image folder")


def test_another_records_file_is_not_taken_for_a_missing_one(tmp_path):
    write(tmp_path / "img/book1/cover.jpg", picture())
    other, own = opened(tmp_path, f"{EX}book2/cover.jpg", f"{EX}book1/cover.jpg", images=tmp_path / "img")
    assert (other, hue(own)) == (MissingImage("not in the image folder"), "red")


def test_no_link_leads_out_of_the_graphs_folder(tmp_path):
    secret, inside = write(tmp_path / "secret.png", picture()), write(tmp_path / "graph/own.png", picture())
    (tmp_path / "graph/link.png").symlink_to(secret)
    links = ["../secret.png", "%2E%2E/secret.png", str(secret), secret.as_uri(), "link.png", "file://host/own.png"]
    found = opened(tmp_path / "graph", *links)
    assert all(isinstance(file, MissingImage) for file in found) and found[0].reason == OUTSIDE
    assert [hue(file) for file in opened(tmp_path / "graph", inside.as_uri(), str(inside))] == ["red", "red"]
    assert opened(tmp_path / "graph", "a\0b", "ftp://host/a.png", ".") == [
        MissingImage(reason) for reason in ("no such file", "neither a web address nor a file", "no such file")
    ]


def test_an_svg_loads_nothing(tmp_path, server):
    secret = write(tmp_path / "secret.png", picture("red"))
    nested = b64encode(drawing(f'<image width="20" height="10" href="{secret}"/>').encode()).decode()
    targets = [secret, secret.as_uri(), f"{server.url}/a.png", f"data:image/svg+xml;base64,{nested}"]
    inside = "".join(
        f'<image width="20" height="10" {name}="{target}"/>' for target in targets for name in ("href", "xlink:href")
    )
    inside += f'<filter id="f"><feImage href="{secret}"/></filter><rect width="20" height="10" filter="url(#f)"/>'
    write(tmp_path / "a.svg", drawing(inside))
    assert hue(*opened(tmp_path, "a.svg")) == "blue" and not server.requests


def test_an_svg_keeps_what_it_holds_itself(tmp_path):
    write(
        tmp_path / "use.svg",
        drawing('<defs><rect id="r" width="20" height="10" fill="red"/></defs><use xlink:href="#r"/>'),
    )
    write(
        tmp_path / "png.svg",
        drawing(f'<image width="20" height="10" href="data:image/png;base64,{b64encode(picture()).decode()}"/>'),
    )
    write(tmp_path / "vast.svg", drawing(size='width="900000mm" height="450000mm"'))
    use, png, vast = opened(tmp_path, "use.svg", "png.svg", "vast.svg")
    assert (hue(use), hue(png)) == ("red", "red")
    assert Image.open(BytesIO(vast)).size == (SMALL_SIDE, SMALL_SIDE // 2)


def test_limits(tmp_path, monkeypatch):
    with (tmp_path / "bytes").open("wb") as file:
        file.truncate(MAX_IMAGE_BYTES + 1)
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    write(tmp_path / "pixels", huge_png())
    write(tmp_path / "inner", drawing(f'<image href="data:image/png;base64,{b64encode(huge_png()).decode()}"/>'))
    write(tmp_path / "deep", drawing("<g>" * 5000 + "</g>" * 5000))
    write(tmp_path / "laughs", f'<!DOCTYPE svg [<!ENTITY e0 "ha">{laughs}]>' + drawing("<text>&e10;</text>"))
    write(tmp_path / "slow", drawing())
    monkeypatch.setattr(svg, "MAX_SVG_SECONDS", 0)
    assert [file.reason for file in opened(tmp_path, "bytes", "pixels", "inner", "deep", "laughs", "slow")] == [
        "larger than 50 MB",
        "larger than 80 megapixels",
        "larger than 80 megapixels",
        "an SVG nested more than 100 levels deep",
        "not a picture in a known format",
        "an SVG that takes more than 0 s to draw",
    ]


def test_a_small_copy_is_upright_and_keeps_its_transparency_and_tones():
    exif = Image.Exif()
    exif[0x0112] = 6
    assert Image.open(BytesIO(small_copy(picture("red", "JPEG", (2000, 1000), exif=exif)))).size == (224, 448)
    Image.new("RGBA", (900, 900), (0, 0, 0, 0)).save(clear := BytesIO(), "PNG")
    assert Image.open(BytesIO(small_copy(clear.getvalue()))).getpixel((0, 0))[3] == 0
    Image.new("I;16", (900, 900), 2**15).save(scan := BytesIO(), "TIFF")
    assert Image.open(BytesIO(small_copy(scan.getvalue()))).getpixel((0, 0))[0] == pytest.approx(128, abs=3)


UPLOAD = "https://upload.wikimedia.org/wikipedia/"


@pytest.mark.parametrize(
    "link",
    [
        "http://commons.wikimedia.org/wiki/Special:FilePath/Why?_Café.svg",
        "http://commons.wikimedia.org/wiki/Special:FilePath/Why?_Café.svg?width=300",
        "http://commons.wikimedia.org/wiki/Special:FilePath/Why%3F%20Caf%C3%A9.svg",
        "https://upload.wikimedia.org/wikipedia/commons/a/a1/Why%3F_Caf%C3%A9.svg",
        "https://upload.wikimedia.org/wikipedia/commons/thumb/a/a1/Why%3F_Café.svg/200px-Why.svg.png",
    ],
)
def test_one_commons_file_has_one_thumbnail(link):
    name = "Why%3F_Caf%C3%A9.svg"
    thumbnail, original = urls_to_try(link)
    assert thumbnail == identity_of(link) == original.replace("commons/", "commons/thumb/") + f"/330px-{name}.png"
    assert re.fullmatch(rf"{UPLOAD}commons/./../{name}", original)


@pytest.mark.parametrize(
    ("name", "thumbnail"),
    [
        ("nissan 2020 logo.svg", "2/23/Nissan_2020_logo.svg/330px-Nissan_2020_logo.svg.png"),
        ("Scan.tif", "/Scan.tif/lossy-page1-330px-Scan.tif.jpg"),
        ("A" * 170 + ".jpg", ".jpg/330px-thumbnail.jpg"),
    ],
)
def test_a_thumbnail_is_asked_for_by_its_own_path(name, thumbnail):
    urls = urls_to_try(f"https://en.wikipedia.org/wiki/File:{name}")
    assert [url.removeprefix(UPLOAD).split("/")[0] for url in urls] == ["en", "commons", "en", "commons"]
    assert urls[1].endswith(thumbnail)


def test_a_ready_thumbnail_is_left_as_it_is():
    link = f"{UPLOAD}commons/thumb/2/23/Nissan_2020_logo.svg/250px-Nissan_2020_logo.svg.png"
    assert urls_to_try(link)[0] == link
    assert identity_of(link) == link.replace("250px", "330px")
