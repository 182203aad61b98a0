"""Tensors and a JSON record in one safetensors file: atomic, versioned and checksummed."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from wavecast.files import atomic_path

FORMAT_VERSION = 1


def save_tensors(path: Path, tensors: Mapping[str, Tensor], record: Mapping[str, Any]) -> None:
    stored = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    text = json.dumps(record, sort_keys=True)
    header = {"format_version": FORMAT_VERSION, "sha256": _checksum(stored, text), "record": text}
    with atomic_path(path) as temporary:
        # One entry, because safetensors writes several in an order that varies from run to run.
        # Not `save_file`, whose files only their owner may read.
        temporary.write_bytes(save(stored, {"wavecast": json.dumps(header)}))


def load_tensors(path: Path, remedy: str) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """What `save_tensors` wrote. `remedy` ends the message if the file is damaged."""
    with _opened(path, remedy) as (file, header):
        # Copies, so that nothing stays mapped to a file that may be replaced.
        tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
        text, checksum = header["record"], header["sha256"]
    if _checksum(tensors, text) != checksum:
        raise ValueError(f"{path} is damaged: its contents do not match their checksum. {remedy}")
    return tensors, json.loads(text)


def load_record(path: Path, remedy: str) -> dict[str, Any]:
    """The record alone. It reads no tensor, and so cannot check the checksum."""
    with _opened(path, remedy) as (_, header):
        return json.loads(header["record"])


@contextmanager
def _opened(path: Path, remedy: str) -> Iterator[tuple[Any, dict[str, Any]]]:
    try:
        with safe_open(path, "pt") as file:
            header = json.loads((file.metadata() or {})["wavecast"])
            version = header["format_version"]
            if version > FORMAT_VERSION:
                raise ValueError(
                    f"{path} has format version {version}, but this wavecast reads up to "
                    f"{FORMAT_VERSION}. Upgrade wavecast."
                )
            yield file, header
    except (SafetensorError, json.JSONDecodeError, KeyError) as error:
        raise ValueError(
            f"{path} is damaged, or was not written by wavecast ({error!r}). {remedy}"
        ) from None


def _checksum(tensors: Mapping[str, Tensor], text: str) -> str:
    digest = hashlib.sha256(text.encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {list(tensor.shape)}".encode())
        digest.update(tensor.flatten().view(torch.uint8).numpy().data)
    return digest.hexdigest()
