"""The one way in which kernels are compiled and cached."""

import ast
import hashlib
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# Reordering and fused arithmetic, but infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def compiled(function: Function) -> Function:
    """Compile on first call, without the GIL, and keep the machine code on disk."""
    return _compile(function)


def compiled_inner(function: Function) -> Function:
    """For hot helpers that allocate nothing: inlined, and without reference counting."""
    return _compile(function, _nrt=False, forceinline=True, no_cpython_wrapper=True)


def on_first_compilation(announce: Callable[[], object]) -> AbstractContextManager[object]:
    """Within this context, call `announce` once, just before a kernel is compiled rather than loaded."""
    return event.install_listener("numba:compile", _FirstCompilation(announce))


class _FirstCompilation(event.Listener):
    def __init__(self, announce: Callable[[], object]) -> None:
        self._announce, self._has_announced = announce, False

    def on_start(self, event: event.Event) -> None:
        if not self._has_announced:
            self._has_announced = True
            self._announce()

    def on_end(self, event: event.Event) -> None:
        pass


def _compile(function: Any, **options: bool) -> Any:
    dispatcher = numba.njit(nogil=True, fastmath=_FAST_MATH, error_model="numpy", **options)(function)  # type: ignore[call-overload]
    # Numba names its cache files after the function, so the name carries two digests. One is of the source:
    # numba notices an edit to a kernel's own file only, yet helpers from other files are compiled into it.
    # The other is of the processor: numba writes its index without a lock, so two kinds of node that
    # shared one could load each other's machine code.
    processor = repr(dispatcher.targetctx.codegen().magic_tuple()).encode()
    function.__qualname__ += f"_{source_digest(function.__module__)}_{_digest(processor)}"
    if not options.get("no_cpython_wrapper"):
        try:  # noqa: SIM105
            dispatcher.enable_caching()  # beside the source, or else in the user's cache folder
        except RuntimeError:
            pass  # neither can be written: compile in each process
    return dispatcher


@cache
def source_digest(module: str) -> str:
    """A digest of a module's source and of all that it imports from its own package."""
    sources: dict[str, bytes] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name not in sources:
            sources[name], imported = _read_module(name)
            waiting += imported
    return _digest(b"".join(sources[name] for name in sorted(sources)))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


@cache
def _read_module(name: str) -> tuple[bytes, list[str]]:
    path = getattr(sys.modules.get(name), "__file__", None)
    if path is None or not path.endswith(".py") or path.endswith("__init__.py"):
        return b"", []
    source = Path(path).read_bytes()
    imported = []
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.ImportFrom) and statement.module:
            imported += [statement.module, *(f"{statement.module}.{each.name}" for each in statement.names)]
        elif isinstance(statement, ast.Import):
            imported += [each.name for each in statement.names]
    return source, [each for each in imported if each.split(".")[0] == name.split(".")[0]]
