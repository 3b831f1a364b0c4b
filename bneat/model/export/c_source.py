"""C text: templates cut down to what a model needs, the constants that they name, and users' text."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Mapping
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
_SINGLE_PRECISION_CALL = re.compile(r"\b(exp|log|sqrt|fabs|copysign|floor|fmod|sin|cos)f\(")
_PLAIN_BYTES = frozenset(range(0x20, 0x7F)) - frozenset(b'"\\?')  # two question marks may start a trigraph
_INTEGER_TYPES = {1: "unsigned char", 2: "unsigned short", 4: "long"}


class Table(NamedTuple):
    values: Any  # whole numbers from 0, or real ones, by their dtype
    remark: str = ""


class TooLargeForFloat(ValueError):
    def __init__(self, what: str) -> None:
        super().__init__(
            f"{what} has numbers too large or too small for a C float. Export with double precision"
            " (double=True, or --double), or fit it in other units."
        )


def identifier(name: str) -> str:
    """A prefix for C names, from any text."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    words = re.findall(r"[A-Za-z0-9]+", letters)
    return "_".join(words if words and words[0][0].isalpha() else ["net", *words])


def string_literal(text: str) -> str:
    """In UTF-8. An octal escape ends after three digits, where a hexadecimal one would run on."""
    data = text.encode(errors="surrogatepass")
    return '"' + "".join(chr(byte) if byte in _PLAIN_BYTES else f"\\{byte:03o}" for byte in data) + '"'


def template(name: str, features: Mapping[str, Any]) -> str:
    """A file of the folder `c`, with each `#if FEATURE` or `#if !FEATURE` settled."""
    kept, conditions = [], list[bool]()
    for line in (files(__package__) / "c" / f"{name}.h").read_text("ascii").splitlines():
        if line.startswith("#if "):
            conditions.append(bool(features[line[4:].lstrip("!")]) != line.startswith("#if !"))
        elif line == "#else":
            conditions[-1] = not conditions[-1]
        elif line == "#endif":
            conditions.pop()
        elif all(conditions):
            kept.append(line)
    return "\n".join(kept)


def tokens(code: str) -> list[str]:
    return re.findall(r"\w+|\S", _COMMENT.sub("", code))


def comment(lines: Iterable[str]) -> str:
    """Of our own words only: users' text could end it."""
    wrapped = [part for line in lines for part in textwrap.wrap(line, 105) or [""]]
    return "\n".join(f"{' *' if i else '/*'} {line}".rstrip() for i, line in enumerate(wrapped)) + "\n */"


class Dialect(NamedTuple):
    """Our C is written with the prefix `net` and in single precision. This turns it into the user's."""

    prefix: str
    double: bool

    def rounded(self, values: Any) -> np.ndarray:
        with np.errstate(over="ignore"):
            return np.asarray(values, float).astype(float if self.double else np.float32)

    def code(self, text: str) -> str:
        if self.double:
            text = re.sub(r"\bfloat\b", "double", _SINGLE_PRECISION_CALL.sub(r"\1(", text))
            text = re.sub(r"(?<=\d)f\b", "", text)
        prefixes = {"net": self.prefix, "NET": self.prefix.upper()}
        return re.sub(r"\b(net|NET)_", lambda found: prefixes[found[1]] + "_", text)

    def stored(self, values: Any) -> np.ndarray:
        """Flat, and in the smallest type that holds them."""
        values = np.ravel(values)
        if values.dtype.kind != "f":
            return values.astype(np.min_scalar_type(int(values.max(initial=0))))
        if not np.isfinite(rounded := self.rounded(values)).all():
            raise TooLargeForFloat("the model")
        return rounded

    def define(self, name: str, value: Any) -> str:
        [literal] = _literals(self.stored(value))
        return self.code(f"#define {name} {f'({literal})' if value < 0 else literal}")

    def array(self, name: str, table: Table) -> str:
        values = self.stored(table.values)
        kind = "float" if values.dtype.kind == "f" else _INTEGER_TYPES[values.itemsize]
        body = ", ".join(_literals(values)) or "0"  # C has no empty arrays
        text = textwrap.fill(
            f"static const {kind} {name}[] = {{{body}}};",
            110,
            subsequent_indent="    ",
            break_on_hyphens=False,
        )
        return self.code(f"/* {table.remark} */\n{text}" if table.remark else text)

    def strings(self, name: str, entries: Iterable[tuple[str, str]]) -> str:
        """Each entry is a user's text and our remark on it."""
        lines = [f"    {string_literal(text)}, /* {remark} */" for text, remark in entries] or ['    ""']
        return "\n".join([self.code(f"static const char *const {name}[] = {{"), *lines, "};"])


def _literals(values: np.ndarray) -> list[str]:
    """NumPy prints the fewest digits that give the same value in its type."""
    return [str(value) + "f" * (values.dtype.kind == "f") for value in values]
