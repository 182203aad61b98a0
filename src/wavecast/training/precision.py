"""Which precision a model's products take in a training step."""

import torch

from wavecast import simd
from wavecast.models.operator import Operator


def choose_precision(wanted: str, model: Operator, device: torch.device) -> str:
    """float32 or bfloat16, for a recipe's `precision`."""
    if not model.takes_bfloat16:
        return "float32"
    if wanted == "auto":
        return "bfloat16" if gains_from_bfloat16(device) else "float32"
    return wanted


def gains_from_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies faster in bfloat16 than in float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    # Intel's AVX-512 has the instruction too, at no gain. Only AMD's processors have SSE4a.
    return device.type == "cpu" and {"+avx512bf16", "+sse4a"} <= set(simd.FEATURES)


def autocast(device: torch.device, bfloat16: bool) -> torch.autocast:
    # A CUDA graph must convert the weights anew at each replay, so no copy may be cached.
    return torch.autocast(device.type, torch.bfloat16, enabled=bfloat16, cache_enabled=False)
