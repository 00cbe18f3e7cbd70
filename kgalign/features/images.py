"""Pictures as vectors: what a frozen image model sees in them, and where their colours lie."""

import inspect
import io
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image, ImageChops, ImageOps
from torch import Tensor
from torch.nn import functional

from kgalign.features.cache import VectorCache, digest, model_identity
from kgalign.features.pretrained import load_model, mean_by_node
from kgalign.graph import Floats, Graph, MissingImage, Vectors
from kgalign.progress import Progress
from kgalign.rows import first_per_node
from kgalign.settings import Settings

IMAGES_PER_NODE = 3
PLACEHOLDER_USES = 6
"""A picture that this many entities of one graph share says nothing about any of them."""

_BATCH = 32
_THUMBNAIL = 8
_THUMBNAIL_WIDTH = 3 * _THUMBNAIL**2


class Pictures(NamedTuple):
    """A graph's images, and the number of links that gave none, by reason."""

    content: Vectors
    colours: Vectors
    missing: Counter[str]


def picture_vectors(
    graphs: Sequence[Graph], settings: Settings, device: torch.device, progress: Progress
) -> list[Pictures]:
    """For each graph, the mean vectors of every pictured node's best images."""
    encoder = ImageEncoder(settings, device, progress)
    sides = [_keys_by_node(graph, encoder, progress) for graph in graphs]
    placeholders = {
        key for uses, _ in sides for key, count in Counter(key for _, key in uses).items() if count >= PLACEHOLDER_USES
    }
    pictures = []
    for uses, missing in sides:
        missing.update("a placeholder that many entities share" for _, key in uses if key in placeholders)
        nodes = np.array([node for node, key in uses if key not in placeholders], np.int64)
        vectors = [encoder.vectors[key] for _, key in uses if key not in placeholders]
        content = mean_by_node(nodes, [vector[:-_THUMBNAIL_WIDTH] for vector in vectors])
        colours = mean_by_node(nodes, [vector[-_THUMBNAIL_WIDTH:] for vector in vectors])
        pictures.append(Pictures(content, colours, missing))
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

    def __init__(self, settings: Settings, device: torch.device, progress: Progress) -> None:
        self.settings, self.device, self.progress = settings, device, progress
        identity = model_identity(settings.image_model)
        self.cache = VectorCache(f"image {identity} {settings.image_size} {settings.trim_images}")
        self.vectors: dict[bytes, Floats] = {}

    def add(self, files: Iterable[bytes | MissingImage]) -> list[bytes | MissingImage]:
        """For each file, its key in `vectors`."""
        keys: list[bytes | MissingImage] = []
        remaining = iter(files)
        while batch := list(islice(remaining, _BATCH)):
            by_key = {digest(file): file for file in batch if isinstance(file, bytes)}
            self.vectors |= self.cache.get(list(by_key))
            self._encode({key: file for key, file in by_key.items() if key not in self.vectors})
            keys += [digest(file) if isinstance(file, bytes) else file for file in batch]
        unreadable = MissingImage("not a readable picture")
        return [key if isinstance(key, MissingImage) or key in self.vectors else unreadable for key in keys]

    @torch.no_grad()
    def _encode(self, files: dict[bytes, bytes]) -> None:
        squares = {}
        for key, file in files.items():
            try:
                squares[key] = np.asarray(square(file, self.settings.image_size, trim=self.settings.trim_images))
            except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
                continue
        if squares:
            pixels = torch.from_numpy(np.stack(list(squares.values()))).to(self.device).permute(0, 3, 1, 2) / 255
            thumbnails = functional.adaptive_avg_pool2d(pixels, _THUMBNAIL).flatten(1) - 0.5
            vectors = torch.cat([functional.normalize(self._model(pixels)), thumbnails], 1)
            self.vectors |= self.cache.put(list(squares), vectors.cpu().numpy())

    @cached_property
    def _model(self) -> Callable[[Tensor], Tensor]:
        return load_model("image", self.settings.image_model, self._load, self.progress)

    def _load(self) -> Callable[[Tensor], Tensor]:
        """A function from pixels in [0, 1] to the model's pooled last layer."""
        from transformers import AutoModel
        from transformers.image_processing_base import ImageProcessingMixin

        name, size = self.settings.image_model, self.settings.image_size
        model = AutoModel.from_pretrained(name, dtype=torch.float32)
        tower = getattr(model, "vision_model", model).to(self.device).eval()
        config, _ = ImageProcessingMixin.get_image_processor_dict(name)
        mean, deviation = (
            torch.tensor(config[key]).view(-1, 1, 1).to(self.device) for key in ("image_mean", "image_std")
        )
        resizable = "interpolate_pos_encoding" in inspect.signature(tower.forward).parameters
        options = {"interpolate_pos_encoding": True} if resizable else {}

        def encode(pixels: Tensor) -> Tensor:
            pooled: Tensor = tower(pixel_values=(pixels - mean) / deviation, **options).pooler_output
            return pooled.flatten(1)

        encode(torch.ones(1, 3, size, size, device=self.device))  # a model of the wrong kind fails here
        return encode


def _keys_by_node(
    graph: Graph, encoder: ImageEncoder, progress: Progress
) -> tuple[list[tuple[int, bytes]], Counter[str]]:
    """The distinct (node, key of its picture), and the links that gave no picture."""
    table = first_per_node(graph.images, IMAGES_PER_NODE)
    links = np.unique(table[:, 1]).tolist()
    files = graph.read_images([graph.image_links[link] for link in links])
    keys = dict(zip(links, encoder.add(progress(files, f"Images of {graph.source}", len(links))), strict=True))
    uses = {(node, key) for node, link in table.tolist() if isinstance(key := keys[link], bytes)}
    return sorted(uses), Counter(key.reason for key in keys.values() if isinstance(key, MissingImage))
