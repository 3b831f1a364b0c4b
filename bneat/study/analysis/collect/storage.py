"""A target's compact tables: all that its notebook reads, without the run records."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from bneat.study.analysis.fingerprints import PUBLISHED_VALUES
from bneat.study.analysis.quantities import Runs
from bneat.study.grid import TARGETS
from bneat.study.records import DIGESTS, ORIGIN
from bneat.support.files import write_atomically
from bneat.support.spreadsheets import csv_text, read_csv

CURVE_COLUMNS = ["dataset", "name", "curve", "run", "x", "y", "weight"]
TEXT_COLUMNS = ["dataset", "method", "variant", "name", "curve", "processor", *ORIGIN, *DIGESTS]


@dataclass(frozen=True)
class Collection:
    """`runs` has a row per run and `curves` a row per point. `about` holds the rest, as plain JSON."""

    runs: pd.DataFrame
    curves: pd.DataFrame
    about: dict[str, Any]

    def save(self, results: Path, target: str) -> None:
        folder = results / "collected" / target
        for name, text in (("runs", csv_text(self.runs)), ("curves", csv_text(self.curves, "%.5g"))):
            write_atomically(folder / f"{name}.csv.gz", gzip.compress(text.encode(), 6, mtime=0))
        write_atomically(folder / "about.json", json.dumps(self.about, separators=(",", ":")) + "\n")

    @classmethod
    def load(cls, results: Path, target: str) -> "Collection":
        folder = results / "collected" / target
        try:
            runs, curves = (read_csv(folder / f"{name}.csv.gz", TEXT_COLUMNS) for name in ("runs", "curves"))
            return cls(runs, curves, json.loads((folder / "about.json").read_text(encoding="utf-8")))
        except FileNotFoundError as error:
            raise FileNotFoundError(
                f"{results} has no collected results of {target}. Run `snakemake {target}`, or name "
                "another folder."
            ) from error
        except (ValueError, EOFError, gzip.BadGzipFile) as error:
            raise ValueError(
                f"{folder} is damaged ({error}). Delete it and run `snakemake {target}`."
            ) from error


def collected_targets(results: Path) -> list[str]:
    targets = [target for target in TARGETS if (results / "collected" / target / "about.json").exists()]
    if not targets:
        raise FileNotFoundError(f"{results} holds no collected results")
    return targets


def with_published(frame: pd.DataFrame) -> Runs:
    return Runs(frame, pd.read_csv(PUBLISHED_VALUES, dtype={"table": str}))
