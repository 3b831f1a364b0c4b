"""The one way in which kernels are compiled and cached."""

import ast
import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Reordering and fused arithmetic, but infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def compiled(function: Function) -> Function:
    """Compile on first call, without the GIL, and keep the machine code on disk."""
    return _compile(function)


def compiled_inner(function: Function) -> Function:
    """For hot helpers that allocate nothing: inlined, and without reference counting."""
    return _compile(function, _nrt=False, forceinline=True, no_cpython_wrapper=True)


def _compile(function: Any, **options: bool) -> Any:
    # Numba notices an edit to a kernel's own file only, yet helpers from other files are compiled
    # into it. Its cache files are named after the function, so the name carries their digest.
    function.__qualname__ += "_" + _source_digest(function.__module__)
    dispatcher = numba.njit(nogil=True, fastmath=_FAST_MATH, error_model="numpy", **options)(function)  # type: ignore[call-overload]
    if not options.get("no_cpython_wrapper"):
        try:  # noqa: SIM105
            dispatcher.enable_caching()  # beside the source, or else in the user's cache folder
        except RuntimeError:
            pass  # neither can be written: compile in each process
    return dispatcher


@cache
def _source_digest(module: str) -> str:
    """A digest of a module's source and of all that it imports from its own package."""
    sources: dict[str, bytes] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name not in sources:
            sources[name], imported = _read_module(name)
            waiting += imported
    return hashlib.sha256(b"".join(sources[name] for name in sorted(sources))).hexdigest()[:12]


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
