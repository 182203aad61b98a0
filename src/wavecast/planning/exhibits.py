"""The tables and figures that a study makes, as the report shows them."""

from typing import Literal, NamedTuple

type Topic = Literal[
    "setting",
    "errors",
    "wavefields",
    "costs",
    "training",
    "bounds",
    "surveys",
    "inversion",
    "sweeps",
]
FORMATS = {"tables": (".csv", ".md", ".tex"), "figures": (".png", ".pdf")}


def in_folder(stem: str, folder: str) -> str:
    """Such as tables/7hz/ood, from tables/ood and an experiment's folder, which may be empty."""
    return stem.replace("/", f"/{folder}")


class Exhibit(NamedTuple):
    stem: str  # tables/NAME or figures/NAME, within the study's results
    topic: Topic
    title: str
    caption: str  # plain text: how to read it, and its limits
    paper: str = ""  # its counterpart there, such as "Table 2"
    experiment: str = ""  # or sweep, if it belongs to one

    @property
    def files(self) -> list[str]:
        return [self.stem + suffix for suffix in FORMATS[self.stem.split("/")[0]]]
