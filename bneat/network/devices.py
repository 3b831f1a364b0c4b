"""From the setting `device` to a back end."""

from importlib.util import find_spec

from numba import config

from bneat.network.backend import Backend
from bneat.network.cpu.backend import CpuBackend
from bneat.settings.common import DEVICES


def backend_for(device: str) -> Backend:
    """Raises a ValueError that says what is missing if this machine lacks the device."""
    if device not in DEVICES:
        raise ValueError(f"device must be one of {list(DEVICES)}, got {device!r}")
    if device == "cpu":
        return CpuBackend()
    if not config.ENABLE_CUDASIM and not find_spec("numba_cuda"):  # type: ignore[attr-defined]
        raise ValueError(
            "device 'cuda' needs bneat's extra `cuda`: run `pip install '.[cuda]'` in bneat's folder,"
            " or use the device 'cpu'"
        )
    from numba import cuda

    if not cuda.is_available():
        raise ValueError(
            "device 'cuda' needs an NVIDIA GPU and its driver, and none was found; use the device 'cpu'"
        )
    from bneat.network.cuda.backend import CudaBackend

    return CudaBackend()
