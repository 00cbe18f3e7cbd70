"""Pictures as vectors: what a frozen image model sees in them, and where their colours lie."""

import inspect
import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import torch
from PIL import Image, ImageChops, ImageOps
from torch import Tensor, nn
from torch.nn import functional

from kgalign.features.cache import Halves, VectorCache, digest
from kgalign.features.pretrained import (
    NO_HUB_KERNELS,
    Pretrained,
    downloaded_first,
    find_model,
    load_model,
    mean_by_node,
    release,
)
from kgalign.graph import Floats, Graph, Mask, MissingImage, Vectors
from kgalign.numerics.devices import batch_size, choose_device
from kgalign.numerics.rows import first_per_node
from kgalign.numerics.spreading import GpuJob, Spread, batched, on_threads
from kgalign.progress import Progress
from kgalign.settings import Settings

IMAGES_PER_NODE = 3
"""Each further picture costs as much as the first, and adds less."""
PLACEHOLDER_USES = 6
"""A picture that this many entities of one graph share says nothing about any of them."""

_BATCH = 16
"""Pictures that a CPU encodes at a time."""
_LOOKED_UP = 64
"""Pictures that are looked up in the cache at a time."""
_BYTES_PER_PIXEL = 512
"""What encoding takes of a card's memory, as an estimate."""
_THUMBNAIL = 8
"""The side, in pixels, of the thumbnail that stands for a picture's colours."""
_THUMBNAIL_WIDTH = 3 * _THUMBNAIL**2


class Pictures(NamedTuple):
    """A graph's encoded images; how many it has in all; and the number of links that gave none, by reason."""

    content: Vectors
    colours: Vectors
    usable: int
    missing: Counter[str]


def picture_vectors(
    graphs: Sequence[Graph],
    settings: Settings,
    progress: Progress,
    spread: Spread = on_threads,
    wanted: Sequence[Mask] | None = None,
) -> list[Pictures]:
    """For each graph, the mean vectors of the best images of every pictured node that is `wanted`.

    The other images are read too, which tells the placeholders and the broken links.
    """
    wanted = wanted or [np.ones(len(graph), bool) for graph in graphs]
    encoder = ImageEncoder(settings, progress, spread)
    try:
        sides = [_keys_by_node(*side, encoder, progress) for side in zip(graphs, wanted, strict=True)]
    finally:
        release(_model.cache_clear)
    placeholders = {
        key for uses, _ in sides for key, count in Counter(key for _, key in uses).items() if count >= PLACEHOLDER_USES
    }
    pictures = []
    for (uses, missing), own in zip(sides, wanted, strict=True):
        missing.update("a placeholder that many entities share" for _, key in uses if key in placeholders)
        used = [(node, key) for node, key in uses if own[node] and key not in placeholders]
        nodes, vectors = np.array([node for node, _ in used], np.int64), [encoder.vectors[key] for _, key in used]
        content = mean_by_node(nodes, [vector[:-_THUMBNAIL_WIDTH] for vector in vectors])
        colours = mean_by_node(nodes, [vector[-_THUMBNAIL_WIDTH:] for vector in vectors])
        pictures.append(Pictures(content, colours, sum(key not in placeholders for _, key in uses), missing))
    return pictures


def square(file: bytes, size: int, *, trim: bool) -> Image.Image:
    """The picture upright, on white, and padded to a square; with `trim`, white margins are cut off first."""
    opened = Image.open(io.BytesIO(file))
    opened.thumbnail((4 * size, 4 * size))
    upright = ImageOps.exif_transpose(opened).convert("RGBA")
    picture = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB")
    if trim:
        picture = picture.crop(ImageChops.invert(picture).convert("L").point(lambda ink: 255 * (ink > 8)).getbbox())
    scale = size / max(picture.size)
    fitted = picture.resize((max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)))
    return ImageOps.pad(fitted, (size, size), color="white")


class ImageEncoder:
    """Encodes files through the cache into `vectors`: the model's output, then a small thumbnail."""

    def __init__(self, settings: Settings, progress: Progress, spread: Spread) -> None:
        self.settings, self.progress, self.spread = settings, progress, spread
        self.model = find_model("image", settings.image_model, settings.device, progress, spread)
        self.cache = VectorCache(f"image {self.model.identity} {settings.image_size} {settings.trim_images}")
        self.vectors: dict[bytes, Halves] = {}
        self.loaded = False

    def add(self, files: Iterable[bytes | MissingImage], wanted: Sequence[bool]) -> list[bytes | MissingImage]:
        """For each file, its key. Those of the `wanted` files are in `vectors`."""
        keys: list[bytes | MissingImage] = []
        size = batch_size(choose_device(self.settings.device), _BATCH, _BYTES_PER_PIXEL * self.settings.image_size**2)

        def chosen() -> Iterator[bytes]:
            for file, is_wanted in zip(files, wanted, strict=True):
                keys.append(digest(file) if isinstance(file, bytes) else file)
                if is_wanted and isinstance(file, bytes):
                    yield file

        for encoded in self.spread(GpuJob(_encode, self.model, self.settings), batched(self._new(chosen()), size)):
            self.vectors |= self.cache.put(list(encoded), list(encoded.values()))
        unreadable = MissingImage("not a readable picture")
        return [
            unreadable if is_wanted and isinstance(key, bytes) and key not in self.vectors else key
            for key, is_wanted in zip(keys, wanted, strict=True)
        ]

    def _new(self, files: Iterable[bytes]) -> Iterator[bytes]:
        """The files that the cache lacks, each once."""
        seen = set(self.vectors)
        for batch in batched(files, _LOOKED_UP):
            fresh = {key: file for file in batch if (key := digest(file)) not in seen}
            seen.update(fresh)
            self.vectors |= self.cache.get(list(fresh))
            new = [file for key, file in fresh.items() if key not in self.vectors]
            if new and not self.loaded:  # here, so that a bad model is named before any work is handed out
                load = partial(_model, self.model, self.settings.image_size)
                load_model("image", self.model.name, load, self.progress)
                self.loaded = True
            yield from new


@torch.no_grad()
def _encode(model: Pretrained, settings: Settings, files: Sequence[bytes]) -> dict[bytes, Floats]:
    """The vectors of the readable files, by key."""
    squares = {}
    for file in files:
        try:
            squares[digest(file)] = np.asarray(square(file, settings.image_size, trim=settings.trim_images))
        except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
            continue
    if not squares:
        return {}
    device = choose_device(settings.device)
    pixels = torch.from_numpy(np.stack(list(squares.values()))).to(device).permute(0, 3, 1, 2) / 255
    thumbnails = functional.adaptive_avg_pool2d(pixels, _THUMBNAIL).flatten(1) - 0.5
    vectors = torch.cat([functional.normalize(_model(model, settings.image_size)(pixels)), thumbnails], 1)
    return dict(zip(squares, vectors.cpu().numpy(), strict=True))


@lru_cache(maxsize=1)
def _model(model: Pretrained, size: int) -> Callable[[Tensor], Tensor]:
    """A function from pixels in [0, 1] to the model's pooled last layer, loaded once in each process."""
    from transformers import AutoModel
    from transformers.image_processing_base import ImageProcessingMixin

    def fetch(loader: Callable[..., Any], **options: object) -> Any:
        return downloaded_first(partial(loader, model.name, revision=model.revision, **options))

    device = choose_device(model.device)
    network, report = fetch(AutoModel.from_pretrained, dtype=torch.float32, output_loading_info=True, **NO_HUB_KERNELS)
    missing = sorted(report["missing_keys"])  # these were drawn at random
    if needed := [key for key in missing if not key.startswith("pooler.")]:
        raise ValueError(f"its files lack {len(needed)} of its weights, such as {needed[0]}")
    tower = getattr(network, "vision_model", network).to(device).eval()
    projection = getattr(network, "visual_projection", nn.Identity()).to(device)
    config, _ = fetch(ImageProcessingMixin.get_image_processor_dict)
    mean, deviation = (torch.tensor(config[key]).view(-1, 1, 1).to(device) for key in ("image_mean", "image_std"))
    resizable = "interpolate_pos_encoding" in inspect.signature(tower.forward).parameters
    options = {"interpolate_pos_encoding": True} if resizable else {}

    def encode(pixels: Tensor) -> Tensor:
        with model.autocast(device):
            output = tower(pixel_values=(pixels - mean) / deviation, **options)
            # A classifier's checkpoint has no pooler: its head reads the first token.
            pooled: Tensor = projection(output.last_hidden_state[:, 0] if missing else output.pooler_output)
        return pooled.flatten(1).float()

    encode(torch.ones(1, 3, size, size, device=device))  # a model of the wrong kind fails here
    return encode


def _keys_by_node(
    graph: Graph, wanted: Mask, encoder: ImageEncoder, progress: Progress
) -> tuple[list[tuple[int, bytes]], Counter[str]]:
    """The distinct (node, key of its picture), and the links that gave no picture."""
    table = first_per_node(graph.images, IMAGES_PER_NODE)
    links = np.unique(table[:, 1]).tolist()
    files = graph.read_images([graph.image_links[link] for link in links])
    chosen = np.isin(links, table[wanted[table[:, 0]], 1]).tolist()
    keys = dict(zip(links, encoder.add(progress(files, f"Images of {graph.source}", len(links)), chosen), strict=True))
    uses = {(node, key) for node, link in table.tolist() if isinstance(key := keys[link], bytes)}
    return sorted(uses), Counter(key.reason for key in keys.values() if isinstance(key, MissingImage))
