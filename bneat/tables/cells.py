"""What one cell says. Exported models carry this code, so it needs only the standard library."""

import re
import unicodedata
from collections.abc import Iterable

MISSING = frozenset(
    ["", "?", "na", "n/a", "n.a", "nan", "nat", "null", "<na>", "\\n", "#n/a", "#na", "#n/a n/a", "(null)"]
) | frozenset(["#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#nv", "#wert!", "(blank)"])
# Among words these may be real values, as in the classes "+" and "-", or a garage of type "none".
MISSING_AMONG_NUMBERS = MISSING | frozenset(
    [
        "-",
        "--",
        "---",
        "–",
        "—",
        ".",
        "..",
        "...",
        "none",
        "nil",
        "missing",
        "unknown",
        "not available",
        "k.a",
    ]
)
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff\ufffe\uffff\ud800-\udfff]")
_WHOLE_WITH_POINT = re.compile(r"(-?\d+)[.,]0{1,2}")


def tidy(cell: object) -> str:
    """A cell as text, without stray spaces or invisible characters, and with 12.0 as 12."""
    if cell is None:
        return ""
    text = " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", str(cell))).split())
    whole = _WHOLE_WITH_POINT.fullmatch(text)
    return whole[1] if whole else text


def fold(cell: object) -> str:
    """What a cell's spellings have in common: no letter case, full-width letters or final period."""
    text = unicodedata.normalize("NFKC", tidy(cell)).casefold()
    return text.rstrip(".") or text


def spellings(names: Iterable[str]) -> dict[str, int]:
    """Each name's position, under the name itself and, where no other name shares it, its folded form."""
    exact = {name: position for position, name in enumerate(names)}
    folded: dict[str, list[int]] = {}
    for name, position in exact.items():
        folded.setdefault(fold(name), []).append(position)
    return {key: positions[0] for key, positions in folded.items() if len(positions) == 1} | exact


def look_up(cell: object, known: dict[str, int]) -> int | None:
    """The position of `cell` in a result of `spellings`."""
    for spell in (str, tidy, fold):
        if spell(cell) in known:
            return known[spell(cell)]
    return None
