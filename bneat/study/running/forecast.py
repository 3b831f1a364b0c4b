"""From a finished study's measured job times: the wall time on more cores, and what to ask of a cluster."""

import argparse
import base64
import heapq
import json
import math
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from bneat.study.plan import Study

SAFETY = 3  # a cluster's nodes may be slower, and its scheduler kills a job that overruns


class Step(NamedTuple):
    rule: str
    seconds: float
    needs: frozenset[str] = frozenset()
    memory_mb: float | None = None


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


def _training_costs(study: Study) -> dict[str, tuple[float, float]]:
    """CPU seconds and memory by manifest. Unlike wall time, they do not grow when jobs share a core."""
    costs = {}
    for name, job in study.jobs.items():
        records = [record for record in map(study.record, job.runs) if "copy_of" not in record]
        manifest = json.loads(study.manifest(name).read_text())
        costs[study.manifest(name).relative_to(study.root).as_posix()] = (
            manifest["overhead_seconds"] + sum(record["seconds"] for record in records),
            max([manifest["peak_memory_mb"], *(record["peak_memory_mb"] for record in records)]),
        )
    return costs


def measured_steps(study: Study) -> dict[str, Step]:
    """The jobs that led to the report, from the notes that Snakemake keeps on each file it made."""
    costs = _training_costs(study)
    steps: dict[str, Step] = {}
    makers: dict[str, str | None] = {}

    def maker_of(file: str) -> str | None:
        if file not in makers:
            notes = study.root / ".snakemake" / "metadata" / base64.urlsafe_b64encode(file.encode()).decode()
            makers[file] = None
            if len(notes.name) <= 255 and notes.exists():
                job = json.loads(notes.read_text())
                name = makers[file] = (
                    f"{job['rule']} {job['shellcmd']}"  # the same for all of a job's outputs
                )
                needs = frozenset(filter(None, map(maker_of, job["input"])))
                seconds, memory = costs.get(file) or (
                    job["endtime"] - (job["starttime"] or job["endtime"]),
                    None,
                )
                steps[name] = Step(job["rule"], seconds, needs, memory)
        return makers[file]

    for file in (*costs, (study.results / "report.html").relative_to(study.root).as_posix()):
        if maker_of(file) is None:
            raise ValueError(f"Snakemake has no notes on {file}. Run the study to its end here first.")
    return steps


def describe(steps: dict[str, Step], core_counts: list[int]) -> str:
    total = sum(step.seconds for step in steps.values())
    lines = [f"{len(steps)} jobs, {total / 60:.1f} core-minutes", "", "| cores | wall minutes |", "|---|---|"]
    lines += [f"| {cores} | {wall_seconds(steps, cores) / 60:.1f} |" for cores in core_counts]
    lines += [
        f"| unlimited (the critical path) | {wall_seconds(steps, len(steps)) / 60:.1f} |",
        "",
        "set-resources:",
    ]
    by_rule = defaultdict(list)
    for step in steps.values():
        by_rule[step.rule].append(step)
    for rule, jobs in sorted(by_rule.items()):
        longest, largest = max(job.seconds for job in jobs), max(job.memory_mb or 0 for job in jobs)
        memory = f", mem_mb: {100 * math.ceil(1.5 * largest / 100)}" if largest else ""
        measured = f"at most {longest:.0f} s" + (f" and {largest:.0f} MB" if largest else "")
        lines.append(f"  {rule}: {{runtime: {math.ceil(SAFETY * longest / 60) + 2}{memory}}} # {measured}")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="such as results/full")
    parser.add_argument("--cores", type=int, nargs="+", default=[2, 8, 64])
    arguments = parser.parse_args()
    if min(arguments.cores) < 1:
        parser.error("--cores must be at least 1")
    try:
        print(describe(measured_steps(Study.load(arguments.results)), arguments.cores))
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
