"""Which precision a model's products take in a training step."""

import torch

from wavecast import simd
from wavecast.models.operator import Operator


def choose_precision(wanted: str, model: Operator, device: torch.device) -> str:
    """float32 or bfloat16, for a recipe's `precision`."""
    if not model.takes_bfloat16:
        return "float32"
    if wanted == "auto":
        return "bfloat16" if has_native_bfloat16(device) else "float32"
    return wanted


def has_native_bfloat16(device: torch.device) -> bool:
    """Elsewhere bfloat16 is emulated, and slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    return device.type == "cpu" and "+avx512bf16" in simd.FEATURES


def autocast(device: torch.device, bfloat16: bool) -> torch.autocast:
    # A CUDA graph must convert the weights anew at each replay, so no copy may be cached.
    return torch.autocast(device.type, torch.bfloat16, enabled=bfloat16, cache_enabled=False)
