"""One job: make the records that its runs lack, then write its manifest."""

import argparse
import json
import logging
import sys
import time
from collections import defaultdict
from statistics import fmean

from bneat.study.grid import Run, whole_of
from bneat.study.plan import Job, Study
from bneat.study.records import RecordError
from bneat.study.running.execution import execute
from bneat.study.running.logs import run_log, timed
from bneat.study.running.provenance import peak_memory_mb
from bneat.supervised.shared_work import SharedWork
from bneat.support.files import write_atomically


def _is_finished(study: Study, run: Run) -> bool:
    try:
        study.record(run)
    except RecordError:
        return False
    return True


def run_job(study: Study, job: Job) -> list[str]:
    """Returns a message for each run that failed; the others are kept. A failure to write ends the job."""
    failures, times = [], defaultdict(list)
    own = [run for run in job.runs if not study.is_reused(run)]
    whole, shared = None, SharedWork()
    for run in own:
        if _is_finished(study, run):
            continue
        if whole_of(run) != whole:
            whole, shared = whole_of(run), SharedWork()
        name = study.record_name(run)
        log_file = (study.folder / "logs" / "runs" / name).with_suffix(".log")
        try:
            with run_log(log_file, study.config["log_level"]):
                record = execute(study, run, shared)
                times[run[:3]].append(record["spent_seconds"])
                with timed("writing the record"):
                    study.store.write(name, record)
        except OSError:
            raise
        except Exception as error:
            failures.append(f"the run {run} failed: {type(error).__name__}: {error} (see {log_file})")
    if not failures:
        manifest = {
            "records": [study.record_name(run) for run in own],
            "n_fitted": sum(map(len, times.values())),
            "times": [[*kind, fmean(seconds)] for kind, seconds in times.items()],
            "cpu_seconds": time.process_time(),
            "peak_memory_mb": peak_memory_mb(),
        }
        write_atomically(study.manifest(job.name), json.dumps(manifest, indent=1))
    return failures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", help="the study's results folder")
    parser.add_argument("job")
    arguments = parser.parse_args()
    logging.raiseExceptions = False  # on a full disk, one clear error and not a traceback per log line
    try:
        study = Study.load(arguments.results)
        failures = run_job(study, study.job(arguments.job))
    except OSError as error:
        failures = [f"{error}. Finished runs are kept, and the same command carries on from them."]
    except ValueError as error:
        failures = [str(error)]
    if failures:
        sys.exit("\n".join(f"error: {failure}" for failure in failures))


if __name__ == "__main__":
    main()
