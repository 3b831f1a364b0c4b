"""Which runs a published folder holds. Planning reads this, so it does without pandas."""

import csv
import gzip
import zlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from bneat.study.digests import PROJECT
from bneat.study.grid import Run
from bneat.study.records import DIGESTS

PUBLISHED = Path("results", "published")
UNFINISHED = "unfinished"  # laid out like a results folder, with a folder per target under collected/


def table_rows(path: Path) -> Iterator[dict[str, str]]:
    try:
        with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
            yield from csv.DictReader(file)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{path} is damaged ({error}). Restore it with `git checkout`.") from error


def run_of(row: dict[str, str]) -> Run:
    noise = float(row["label_noise"]), float(row["attribute_noise"])
    return Run(row["dataset"], row["method"], row["variant"], int(row["seed"]), *noise)


class PublishedRuns:
    """The runs of the published targets, and those kept for the targets that are still to come."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def near(cls, root: Path) -> "PublishedRuns":
        """Those under a study's root or, if it has none, the checkout's."""
        return cls((root if (root / PUBLISHED).exists() else PROJECT) / PUBLISHED)

    @cached_property
    def holders(self) -> dict[str, Path]:
        """By target, the results folder that has its collected tables."""
        return {
            path.parent.name: holder
            for holder in (self.folder, self.folder / UNFINISHED)
            for path in sorted(holder.glob("collected/*/runs.csv.gz"))
        }

    def table(self, target: str, name: str = "runs") -> Path:
        return self.holders[target] / "collected" / target / f"{name}.csv.gz"

    @cached_property
    def _index(self) -> dict[Run, tuple[dict[str, str], set[str]]]:
        index: dict[Run, tuple[dict[str, str], set[str]]] = {}
        for target in self.holders:
            for row in table_rows(self.table(target)):
                index.setdefault(run_of(row), ({key: row[key] for key in DIGESTS}, set()))[1].add(target)
        return index

    @cached_property
    def _without_curves(self) -> set[str]:
        return {target for target in self.holders if not next(table_rows(self.table(target, "curves")), None)}

    def __len__(self) -> int:
        return len(self._index)

    def digests(self, run: Run) -> dict[str, str] | None:
        return self._index[run][0] if run in self._index else None

    def targets_with(self, run: Run) -> set[str]:
        return self._index[run][1] if run in self._index else set()

    def serves(self, run: Run, target: str) -> bool:
        """Whether all that the target keeps of this run is here. Scores are the same in every target."""
        holding = self.targets_with(run)
        return target in holding or (bool(holding) and target in self._without_curves)
