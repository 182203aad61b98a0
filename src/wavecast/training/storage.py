"""Tensors and a JSON record in one safetensors file: atomic, versioned and checksummed."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save
from torch import Tensor

from wavecast.files import atomic_path
from wavecast.training.records import FORMAT_VERSION, opened


def save_tensors(path: Path, tensors: Mapping[str, Tensor], record: Mapping[str, Any]) -> None:
    stored = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    text = json.dumps(record, sort_keys=True)
    header = {"format_version": FORMAT_VERSION, "sha256": checksum(stored, text), "record": text}
    with atomic_path(path) as temporary:
        # One entry, because safetensors writes several in an order that varies from run to run.
        # Not `save_file`, whose files only their owner may read.
        temporary.write_bytes(save(stored, {"wavecast": json.dumps(header)}))


def load_tensors(path: Path, remedy: str) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """What `save_tensors` wrote. `remedy` ends the message if the file is damaged."""
    with opened(path, remedy, "pt") as (file, header):
        # Copies, so that nothing stays mapped to a file that may be replaced.
        tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        text, stated = header["record"], header["sha256"]
    if checksum(tensors, text) != stated:
        raise ValueError(f"{path} is damaged: its contents do not match their checksum. {remedy}")
    return tensors, json.loads(text)


def checksum(tensors: Mapping[str, Tensor], text: str = "") -> str:
    digest = hashlib.sha256(text.encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {list(tensor.shape)}".encode())
        digest.update(tensor.flatten().view(torch.uint8).numpy().data)
    return digest.hexdigest()
