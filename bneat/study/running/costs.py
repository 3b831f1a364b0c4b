"""What runs that have not been made yet will cost, judging by those that have."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import fmean, median

from bneat.study.grid import Run, whole_of
from bneat.study.plan import Study
from bneat.study.publication.published import PublishedRuns, run_of, table_rows

START_UP_SECONDS = 4.0  # of a job: Python, its imports and the cached kernels

Kind = tuple[str, str, str]  # data set, method, variant


def _published_times(folder: PublishedRuns) -> Iterator[tuple[Kind, float]]:
    for target in folder.holders:
        for row in table_rows(folder.table(target)):
            run = run_of(row)
            # The first release has only `seconds`, which counts the training that a run shares with another.
            yield run[:3], float(row.get("spent_seconds") or float(row["seconds"]) * (whole_of(run) == run))


def _own_times(study: Study) -> Iterator[tuple[Kind, float]]:
    for manifest in study.manifests():
        if manifest.exists():
            for dataset, method, variant, seconds in json.loads(manifest.read_text()).get("times", []):
                yield (dataset, method, variant), seconds


class Costs:
    """CPU seconds by kind of run. The study's own times beat the published ones."""

    def __init__(self, study: Study) -> None:
        published = () if study.is_quick else _published_times(study.published)
        self._means: dict[Kind, float] = {}
        for source in (published, _own_times(study)):
            times = defaultdict(list)
            for kind, seconds in source:
                times[kind].append(seconds)
            self._means |= {kind: fmean(values) for kind, values in times.items()}
        self._guesses: dict[Kind, float] = {}

    def __bool__(self) -> bool:
        return bool(self._means)

    def is_timed(self, run: Run) -> bool:
        return run[:3] in self._means

    def of_run(self, run: Run) -> float:
        kind = run[:3]
        if kind not in self._means and kind not in self._guesses:
            self._guesses[kind] = self._guess(kind)
        return self._means[kind] if kind in self._means else self._guesses[kind]

    def of_job(self, runs: Iterable[Run]) -> float:
        return START_UP_SECONDS + sum(map(self.of_run, runs))

    def _guess(self, kind: Kind) -> float:
        """The median of the nearest timed kinds: that method on that data set, then either, then all."""
        for shared in ((0, 1), (1,), (0,), ()):
            near = [cost for other, cost in self._means.items() if all(other[i] == kind[i] for i in shared)]
            if near:
                return median(near)
        return 1.0
