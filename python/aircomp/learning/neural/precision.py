"""Whether bfloat16 is the quicker arithmetic."""

from pathlib import Path

import torch

_BFLOAT16_FEATURES = {"avx512_bf16", "amx_bf16", "bf16"}  # the last is ARM's


def has_bfloat16(device: torch.device) -> bool:
    """Without instructions for it, PyTorch emulates it, several times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    if device.type != "cpu":
        return True
    # oneDNN also says yes where it would emulate, but only it knows if it was built or set to.
    return not _BFLOAT16_FEATURES.isdisjoint(_processor_features()) and bool(
        torch.ops.mkldnn._is_mkldnn_bf16_supported()
    )


def _processor_features() -> list[str]:
    return Path("/proc/cpuinfo").read_text().split()
