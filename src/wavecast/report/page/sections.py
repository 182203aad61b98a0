"""The study's tables and figures, read from their files and put in the page's order."""

import base64
import io
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from wavecast.report.markup import TextTable, from_markdown

TOPICS = {
    "setting": "The setting",
    "errors": "Errors",
    "wavefields": "Wavefields",
    "costs": "Error against time",
    "training": "Training",
    "surveys": "Surveys",
    "bounds": "Bounds",
    "inversion": "Inversion",
    "sweeps": "Sweeps: Bregman layers and depth",
}
# Nine-point text is still legible in the widest figure, at a third of the bytes of its PNG.
WIDEST_PIXELS, QUALITY = 2000, 72
LONGEST_WEBP_SIDE = 16383


class Picture(NamedTuple):
    address: str  # a data: URL
    width: int
    height: int


class Shown(NamedTuple):
    number: str  # such as 2.3
    exhibit: Mapping[str, Any]  # the fields of planning.exhibits.Exhibit, and its `files`
    table: TextTable | None
    picture: Picture | None


class Section(NamedTuple):
    topic: str
    title: str
    experiments: dict[str, list[Shown]]  # those of no experiment come first, under ""


def sections(
    exhibits: Sequence[Mapping[str, Any]],
    results: Path,
    experiments: Sequence[str],
    threads: int = 1,
) -> list[Section]:
    """By topic, then by experiment in the order given, then as listed."""
    topics = list(dict.fromkeys([*TOPICS, *(exhibit["topic"] for exhibit in exhibits)]))
    order = list(dict.fromkeys(["", *experiments, *(each["experiment"] for each in exhibits)]))
    with ThreadPoolExecutor(threads) as pool:  # Pillow frees the interpreter while it encodes
        stems = [exhibit["stem"] for exhibit in exhibits]
        contents = dict(zip(stems, pool.map(partial(_read, results), stems), strict=True))
    found: list[Section] = []
    for topic in topics:
        listed = [exhibit for exhibit in exhibits if exhibit["topic"] == topic]
        groups: dict[str, list[Shown]] = {}
        for place, exhibit in enumerate(sorted(listed, key=lambda e: order.index(e["experiment"]))):
            shown = Shown(f"{len(found) + 1}.{place + 1}", exhibit, *contents[exhibit["stem"]])
            groups.setdefault(exhibit["experiment"], []).append(shown)
        if groups:
            found.append(Section(topic, TOPICS.get(topic, topic.capitalize()), groups))
    return found


def _read(results: Path, stem: str) -> tuple[TextTable | None, Picture | None]:
    if stem.startswith("tables/"):
        return from_markdown((results / f"{stem}.md").read_text(encoding="utf-8")), None
    return None, _embedded(results / f"{stem}.png")


def _embedded(file: Path) -> Picture:
    with Image.open(file) as png:
        image = png.convert("RGB")
    image.thumbnail((WIDEST_PIXELS, LONGEST_WEBP_SIDE), Image.Resampling.HAMMING)
    image.save(webp := io.BytesIO(), "WEBP", quality=QUALITY, method=2)
    address = "data:image/webp;base64," + base64.b64encode(webp.getvalue()).decode()
    return Picture(address, *image.size)
