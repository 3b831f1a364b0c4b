"""What `bneat fit` says it made of a table, before it fits."""

import pandas as pd

from bneat.cli.printing import MOST_LINES, print_columns
from bneat.model.encoding import as_table
from bneat.tables import Examples
from bneat.tables.cells import fold
from bneat.tables.table import listing, shorten


def describe(examples: Examples) -> None:
    x, y, units = as_table(examples.x), examples.y, examples.x.attrs.get("units", {})
    print(f"Read {len(y):,} rows.", *examples.notes, sep="\n")
    print(f"Task: {examples.task} of {y.name!r} ({examples.task_reason}; overrule with --task).")
    if examples.task == "classification":
        print(f"Classes: {_class_counts(y)}.")
    print("Columns (overrule with --drop, --number, --category, --date or --time):")
    rows = []
    for name, kind in examples.kinds.items():
        if name in x.dtypes:
            facts = [*_facts(x.cells[name], units.get(name, "")), kind.reason]
            rows.append([name, kind.name, "; ".join(filter(None, facts))])
        elif examples.weights is not None and name == examples.weights.name:
            rows.append([name, "weight", "; ".join(_facts(examples.weights, ""))])
        else:
            rows.append([name, "left out", f"{kind.name}: {kind.reason}" if kind.reason else kind.name])
    print_columns(rows)


def _class_counts(y: pd.Series) -> str:
    counts = sorted(zip(*(each.tolist() for each in (y.value_counts().index, y.value_counts())), strict=True))
    shown = [
        f"{shorten(repr(label))} {count:,} ({count / len(y):.1%})" for label, count in counts[:MOST_LINES]
    ]
    return ", ".join(shown) + (f" and {len(counts) - len(shown):,} more" if len(counts) > len(shown) else "")


def _facts(column: pd.Series, unit: str) -> list[str]:
    cells = column.to_numpy()
    known = cells[~pd.isna(cells)]
    missing = [f"{len(cells) - len(known):,} missing"] * (len(known) < len(cells))
    if not len(known) or (known == known[0]).all():
        return ["constant", *missing]
    if known.dtype.kind == "O":
        return [listing(sorted(set(known), key=lambda level: (fold(level), level)), 4), *missing]
    ends = known.min(), known.max()
    if known.dtype.kind == "M":
        low, high = (str(each.astype("datetime64[D]")) for each in ends)
    elif known.dtype.kind == "m":
        low, high = (str(each.item()) for each in ends)
    else:
        low, high = (f"{each:g}" for each in ends)
    return [f"{low} to {high} {unit}".strip(), *missing]
