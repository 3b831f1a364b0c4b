# The checked configuration, the plan of runs, and what the other rule files ask of it.

import json
import os
import sys
from functools import cache
from pathlib import Path

import filelock
from snakemake.exceptions import WorkflowError
from snakemake.utils import available_cpu_count

# The checkout's own code runs, also where another copy of the package is installed.
PROJECT = Path(workflow.basedir).parent
sys.path.insert(0, str(PROJECT))

from bneat.study import comparison
from bneat.study.analysis import fingerprints
from bneat.study.comparison import COMPARE
from bneat.study.config import load_config
from bneat.study.data.datasets import DATASETS
from bneat.study.data.sources import SOURCES
from bneat.study.digests import code_digest
from bneat.study.grid import TARGETS
from bneat.study.plan import Study
from bneat.study.revisions import TABLE_ENCODING, declared
from bneat.study.running.notify import notify
from bneat.study.running.progress import Progress, say

try:
    STUDY = Study(load_config(**config))
    if not STUDY.runs() and not comparison.is_asked_for(STUDY.config):
        raise ValueError("no target has a run of these `datasets` and `methods`")
    if workflow.is_main_process:
        STUDY.forget_broken_jobs()
except (OSError, ValueError) as error:
    raise WorkflowError(str(error)) from None

# Tables, figures and the report go here. A narrowed call has a folder of its own.
RESULTS = str(STUDY.results)
# Records, their logs and the jobs' manifests go here, narrowed or not.
SHARED = str(STUDY.folder)
REPORT_FILES = [f"{RESULTS}/{name}" for name in ("report.html", "runs.csv", "claims.csv", "references.bib")]
REPORT_FILES += [f"{RESULTS}/figures/headline.{suffix}" for suffix in ("png", "pdf")]
COMPARE_FILES = [f"{RESULTS}/compare.{suffix}" for suffix in ("html", "csv", "png", "pdf")]
VERIFY_LOG = f"{RESULTS}/logs/verify.log"
# Snakemake's own lock outlives `kill -9`. This one ends with the process that holds it.
LOCK = filelock.FileLock(STUDY.results / ".lock", blocking=False, thread_local=False)

os.environ.update(
    PATH=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
    PYTHONPATH=os.pathsep.join(filter(None, [str(PROJECT), os.getenv("PYTHONPATH")])),
    # Snakemake holds OpenMP and BLAS to a job's threads, but not numba.
    NUMBA_NUM_THREADS="1",
    # As parameters of the rules, these would rerun the jobs of a narrowed call or a moved checkout.
    BNEAT_RESULTS=RESULTS,
    BNEAT_PROJECT=str(PROJECT),
)


# Inputs and outputs


def manifests(*targets):
    """The files whose existence means that the targets' runs are done; without targets, all."""
    return [str(path) for path in STUDY.manifests(*targets)]


def prepared_files(runs):
    return [str(STUDY.dataset_file(name)) for name in sorted({run.dataset for run in runs})]


def source_files(wildcards):
    return [f"data/raw/{file}" for file in DATASETS[wildcards.dataset].files]


def table_entry(wildcards):
    return STUDY.config["tables"][wildcards.table]


def job_of(wildcards):
    return STUDY.job(f"{wildcards.method}/{wildcards.batch}")


def compiled_kernels(wildcards):
    return [f"{SHARED}/compiled/{name}" for name in STUDY.kernels(job_of(wildcards))]


def collected(target):
    return [f"{RESULTS}/{name}" for name in fingerprints.collected_files(target)]


def notebook_files(target):
    names = [f"notebooks/{target}.ipynb", *fingerprints.exhibit_files(target)]
    return [f"{RESULTS}/{name}" for name in names]


def reported(files, category):
    """The files, with those that a browser shows marked for `snakemake --report`."""

    def marked(file):
        return report(file, "../captions/result.rst", category, labels={"file": Path(file).name})

    return [marked(file) if file.endswith((".html", ".csv", ".png", ".svg")) else file for file in files]


def target_files(target):
    if target not in STUDY.targets:
        raise WorkflowError(f"the target {target} has no run of these `targets`, `datasets` and `methods`")
    return notebook_files(target)


def compared_files(wildcards):
    if not comparison.is_asked_for(STUDY.config):
        raise WorkflowError(
            'say what to compare, as in --config "compare=[bneat,mlp]" or "sweep={neat.pop_size: [25, 50]}"'
        )
    announce()
    return manifests(COMPARE) + prepared_files(entry.run for entry in STUDY.compared)


# What this call asks for


def is_named(*names):
    """Whether one of these rules or files is on the command line."""
    return not set(workflow.dag_settings.targets or ["all"]).isdisjoint(names)


def named_targets():
    whole = is_named("all", "report", "runs", *REPORT_FILES)
    targets = [t for t in STUDY.targets if whole or is_named(t, *collected(t), *notebook_files(t))]
    return targets + [COMPARE] * is_named(COMPARE, *COMPARE_FILES)


def files_to_open():
    files = [notebook_files(target)[0] for target in STUDY.targets if is_named(target)]
    files += REPORT_FILES[:1] * is_named("all", "report", *REPORT_FILES)
    return files + COMPARE_FILES[:1] * is_named(COMPARE, *COMPARE_FILES)


def named_results(wildcards):
    """What the call's other targets make, so that `verify` and `publish` wait for them and start nothing."""
    return files_to_open() + (manifests(*named_targets()) if named_targets() else [])


@cache
def announce():
    """Say how much training is ahead. Returns what follows its progress."""
    if not workflow.is_main_process or not named_targets():
        return None
    limits = workflow.resource_settings
    cores = limits.nodes or limits.cores or available_cpu_count()
    try:
        progress = Progress(STUDY, named_targets(), cores)
        say(progress.forecast())
    except (OSError, ValueError) as error:
        raise WorkflowError(str(error)) from None
    if progress.n_left and not limits.nodes and cores > available_cpu_count():
        say(f"This machine has only {available_cpu_count()} cores, so here it will take longer.")
    return progress


def after_forecast(files):
    """An input function that first gives the forecast, since a dry run calls no `onstart`."""

    def inputs(wildcards):
        announce()
        return files()

    return inputs


def begin_call():
    """Keep a second call out of this results folder, and tell the jobs the settings."""
    try:
        if workflow.local_exec and STUDY.uses_gpu(*STUDY.runs()):
            from bneat.network.devices import backend_for

            backend_for("cuda")  # on a cluster, only the jobs can tell
        LOCK.acquire()
        STUDY.save()
        Path(VERIFY_LOG).unlink(missing_ok=True)  # so that the closing line is of this call
    except filelock.Timeout:
        raise WorkflowError(f"another call is working in {RESULTS}") from None
    except (OSError, ValueError) as error:
        raise WorkflowError(str(error)) from None
    if progress := announce():
        progress.show()


def end_call(succeeded):
    notify(STUDY, succeeded)
    has_verified = Path(VERIFY_LOG).exists()  # which it does only once the other targets are done
    if files_to_open() and (succeeded or has_verified):
        say(f"Done. Open {', '.join(files_to_open())}")
    if succeeded and is_named(*STUDY.targets):
        say(f"The tables and figures are also in {RESULTS}/tables/ and {RESULTS}/figures/.")
    if succeeded and is_named("runs"):
        say(f"Done. The run records are in {STUDY.store.location}")
    if has_verified:
        say(Path(VERIFY_LOG).read_text().strip().rpartition("\n")[2])
    elif not succeeded:
        say("Not everything succeeded: see above. Finished runs are kept, and the same command carries on.")
