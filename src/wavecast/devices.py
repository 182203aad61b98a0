"""Which device torch computes on."""

import torch


def choose_device(name: str | None = None) -> torch.device:
    """The named device; by default CUDA when present, else the CPU."""
    if name is None or name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        device = torch.device(name)
    except RuntimeError:
        raise ValueError(f"device is {name!r}, but must be auto, cpu, cuda or cuda:N.") from None
    if device.type == "cuda" and (device.index or 0) >= (found := torch.cuda.device_count()):
        raise ValueError(f"device is {name!r}, but torch finds {found} GPUs. Use auto or cpu.")
    return device
