"""A run's weights at the start and after each epoch: a file each, holding one real vector.

Each file records the digest of its own weights and of the epoch's before. Following those back from
the trained weights finds the path that led to them and no other, whatever else lies in the folder.
"""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from wavecast.digests import settings_digest
from wavecast.files import discard_partials
from wavecast.training.checkpoints import identity
from wavecast.training.optimiser import real_view
from wavecast.training.records import SNAPSHOTS, load_record
from wavecast.training.storage import load_tensors, save_tensors

VECTOR = "weights"


def weight_vector(weights: Iterable[Tensor]) -> Tensor:
    return torch.cat([real_view(weight).flatten() for weight in weights]).cpu()


def snapshot_path(run: Path, epoch: int) -> Path:
    return run / SNAPSHOTS / f"epoch_{epoch:04d}.safetensors"


def belongs_to(file: Path, record: Mapping[str, Any]) -> bool:
    """Whether a snapshot is there, and was made with a run's settings, data and code."""
    try:
        return load_record(file, "").get("run") == settings_digest(identity(record))
    except (FileNotFoundError, ValueError):
        return False


class Snapshots:
    """Writes a model's snapshots. Make it while the model has its initial weights."""

    def __init__(self, run: Path, record: Mapping[str, Any], model: nn.Module):
        self.run, self.model, self.made_by = run, model, settings_digest(identity(record))
        for file in list((run / SNAPSHOTS).rglob("epoch_*.safetensors")):
            if not belongs_to(file, record):
                file.unlink()
        self.latest: str | None = None
        self.keep(0)

    def resume_from(self, state: Mapping[str, Tensor]) -> None:
        """`state` is the model's after the last whole epoch, if the checkpoint holds that."""
        weights = (state[name] for name, _ in self.model.named_parameters())
        self.latest = _digest(weight_vector(weights)) if state else None

    def keep(self, epoch: int) -> None:
        vector, path = weight_vector(self.model.parameters()), snapshot_path(self.run, epoch)
        link = {"parent": self.latest, "digest": _digest(vector)}
        discard_partials(path)
        save_tensors(path, {VECTOR: vector}, {"run": self.made_by, "epoch": epoch, **link})
        self.latest = link["digest"]


def trace(model: nn.Module, epochs: int, runs: Sequence[Path]) -> list[Path]:
    """The undamaged snapshots in these runs' folders that lead to the model's weights, in order.

    They are `epochs + 1` if the path is whole. Otherwise they are its end, back to the first gap.
    """
    wanted, found = _digest(weight_vector(model.parameters())), []
    for epoch in range(epochs, -1, -1):
        for file in (snapshot_path(run, epoch) for run in runs):
            try:
                _, record = load_tensors(file, "")
            except (FileNotFoundError, ValueError):
                continue
            if record.get("digest") == wanted:
                found.append(file)
                wanted = record["parent"]
                break
        else:
            break
    return found[::-1]


def _digest(vector: Tensor) -> str:
    return hashlib.sha256(vector.numpy().data).hexdigest()
