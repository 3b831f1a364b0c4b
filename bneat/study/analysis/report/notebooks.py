"""Running a target's notebook with papermill."""

import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any
from unittest import mock

import jupytext
import nbformat
import papermill
from traitlets.config import Config

from bneat.study.analysis import fingerprints
from bneat.support.files import write_atomically

KERNEL = "bneat"
LONGEST_SOCKET_FOLDER = 80  # a Unix socket's whole path must fit in about 104 bytes


def run_notebook(target: str, results: Path, output: Path) -> None:
    """Read `results`/collected, and write the tables, the figures and the executed notebook to `output`."""
    source = jupytext.read(fingerprints.NOTEBOOKS / f"{target}.py")
    folders = {"results": results, "output": output}
    parameters = {key: os.path.relpath(path.resolve(), fingerprints.PROJECT) for key, path in folders.items()}
    with tempfile.TemporaryDirectory() as scratch, mock.patch.dict(os.environ, _own_kernel(Path(scratch))):
        try:
            executed = papermill.execute_notebook(
                source,
                None,
                parameters,
                kernel_name=KERNEL,
                language="python",
                progress_bar=False,
                start_timeout=300,
                shutdown_kernel="immediate",
                config=_transport(scratch),
            )
        except papermill.PapermillExecutionError as error:
            raise ValueError(f"the notebook {target} failed: {error}") from None
    executed.metadata = {"kernelspec": source.metadata["kernelspec"]}
    write_atomically(output / "notebooks" / f"{target}.ipynb", nbformat.writes(executed))


def _own_kernel(folder: Path) -> dict[str, str]:
    """The environment that makes this interpreter the kernel."""
    launch = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    specification = {
        "argv": [*launch, "--HistoryManager.enabled=False", "--log-level=CRITICAL"],
        "display_name": KERNEL,
        "language": "python",
    }
    write_atomically(folder / "kernels" / KERNEL / "kernel.json", json.dumps(specification))
    return dict.fromkeys(("JUPYTER_PATH", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"), str(folder))


def _transport(folder: str) -> Any:
    # Kernels that start together can pick the same TCP port. Sockets in a private folder cannot clash.
    is_usable = os.name == "posix" and len(os.fsencode(folder)) <= LONGEST_SOCKET_FOLDER
    return Config({"KernelManager": {"transport": "ipc", "ip": f"{folder}/socket"} if is_usable else {}})
