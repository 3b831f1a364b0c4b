"""From a study's job times: the wall time on more cores, and what to ask of a cluster."""

import argparse
import csv
import heapq
import json
import math
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from bneat.study.config import load_config
from bneat.study.data.datasets import DATASETS
from bneat.study.plan import Job, Study
from bneat.study.running.costs import Costs

SAFETY = 3  # a cluster's nodes may be slower, and its scheduler kills a job that overruns
SNAKEMAKE_MB = 2 * 163  # Slurm's job step keeps two Snakemake processes in every allocation


class Step(NamedTuple):
    rule: str
    seconds: float
    needs: frozenset[str] = frozenset()
    memory_mb: float | None = None
    is_measured: bool = True


def wall_seconds(steps: dict[str, Step], cores: int) -> float:
    """How long the steps take if a free core always starts some step whose inputs are there."""
    waiting, done, clock = dict(steps), set[str](), 0.0
    running: list[tuple[float, str]] = []
    while waiting or running:
        ready = [name for name, step in waiting.items() if step.needs <= done]
        for name in ready[: cores - len(running)]:
            heapq.heappush(running, (clock + waiting.pop(name).seconds, name))
        clock, finished = heapq.heappop(running)
        done.add(finished)
    return clock


def _benchmarked(rule: str, file: Path, needs: Iterable[str] = ()) -> Step:
    """A job as its rule's `benchmark:` recorded it. One that has not run counts nothing."""
    if not file.exists():
        return Step(rule, 0.0, frozenset(needs), is_measured=False)
    row = next(csv.DictReader(file.read_text().splitlines(), delimiter="\t"))
    memory = float(row["max_rss"]) if row["max_rss"][0].isdigit() else None  # too short a job has none
    return Step(rule, float(row["s"]), frozenset(needs), memory)


def _training(study: Study, job: Job, costs: Costs, needs: Iterable[str]) -> Step:
    """By CPU seconds, which unlike wall time do not grow when jobs share a core."""
    path = study.manifest(job.name)
    manifest = json.loads(path.read_text()) if path.exists() else {}
    if manifest.get("n_fitted") == len(job.runs) and "cpu_seconds" in manifest:
        return Step("train", manifest["cpu_seconds"], frozenset(needs), manifest["peak_memory_mb"])
    return Step("train", costs.of_job(job.runs), frozenset(needs), is_measured=False)


def measured_steps(study: Study) -> dict[str, Step]:
    """The jobs that lead to the report. Training that has not been measured here is estimated."""
    steps: dict[str, Step] = {}

    def add(rule: str, name: str, folder: Path, needs: Iterable[str] = ()) -> str:
        key = f"{rule}/{name}"
        if key not in steps:
            steps[key] = _benchmarked(rule, folder / "benchmarks" / f"{key}.tsv", needs)
        return key

    def prepared(dataset: str) -> str:
        if dataset not in DATASETS:
            return add("prepare_table", dataset, study.folder)
        data = study.root / "data" / "processed"
        return add("prepare", dataset, data, [add("fetch", file, data) for file in DATASETS[dataset].files])

    costs = Costs(study)
    for job in study.jobs.values():
        kernels = [add("compile", name, study.folder) for name in study.kernels(job)]
        steps[job.name] = _training(study, job, costs, [*map(prepared, job.datasets), *kernels])
    notebooks = []
    for target in study.targets:
        collected = add("collect", target, study.results, [job.name for job in study.jobs_for(target)])
        notebooks.append(add("notebook", target, study.results, [collected]))
    add("report", "report", study.results, notebooks)
    return steps


def describe(steps: dict[str, Step], core_counts: list[int]) -> str:
    total = sum(step.seconds for step in steps.values())
    lines = [f"{len(steps)} jobs, {total / 60:.1f} core-minutes"]
    if unmeasured := sum(not step.is_measured for step in steps.values()):
        lines.append(
            f"{unmeasured} jobs were not measured here: training is estimated, and the rest left out."
        )
    lines += ["", "| cores | wall minutes |", "|---|---|"]
    lines += [f"| {cores} | {wall_seconds(steps, cores) / 60:.1f} |" for cores in core_counts]
    lines += [f"| unlimited (the critical path) | {wall_seconds(steps, len(steps)) / 60:.1f} |"]
    lines += ["", "set-resources:"]
    by_rule = defaultdict(list)
    for step in steps.values():
        if step.is_measured and step.rule in ("compile", "train"):  # the others stay on the submitting host
            by_rule[step.rule].append(step)
    for rule, jobs in sorted(by_rule.items()):
        longest, largest = max(job.seconds for job in jobs), max(job.memory_mb or 0 for job in jobs)
        runtime = math.ceil(SAFETY * longest / 60) + 2
        memory = 100 * math.ceil((1.5 * largest + SNAKEMAKE_MB) / 100)
        measured = f"at most {longest:.0f} s and {largest:.0f} MB"
        lines.append(f"  {rule}: {{runtime: {runtime}, mem_mb: {memory}}} # {measured}")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "results", type=Path, nargs="?", help="such as results/quick; by default the full study"
    )
    parser.add_argument("--cores", type=int, nargs="+", default=[2, 8, 64])
    arguments = parser.parse_args()
    if min(arguments.cores) < 1:
        parser.error("--cores must be at least 1")
    try:
        study = Study.load(arguments.results) if arguments.results else Study(load_config())
        print(describe(measured_steps(study), arguments.cores))
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
