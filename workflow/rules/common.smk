# The checked configuration, the plan of runs, and what the other rule files ask of it.

import errno
import fcntl
import json
import os
import sys
from pathlib import Path

from snakemake.exceptions import WorkflowError

# The checkout's own code runs, also where another copy of the package is installed.
PROJECT = Path(workflow.basedir).parent
sys.path.insert(0, str(PROJECT))
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(PROJECT), os.environ.get("PYTHONPATH")]))
# Snakemake holds OpenMP and BLAS to a job's threads, but not numba.
os.environ["NUMBA_NUM_THREADS"] = "1"

from bneat.study.config import load_config
from bneat.study.data.datasets import DATASETS
from bneat.study.digests import code_digest, imported_by
from bneat.study.methods import METHODS
from bneat.study.running.notify import notify
from bneat.study.plan import Study
from bneat.study.revisions import TABLE_ENCODING, declared
from bneat.study.data.sources import SOURCES

try:
    STUDY = Study(load_config(**config))
    if not STUDY.runs():
        raise ValueError("no target has a run of these `datasets` and `methods`")
    if workflow.is_main_process:
        STUDY.forget_broken_jobs()
except (OSError, ValueError) as error:
    raise WorkflowError(str(error)) from None

PYTHON = sys.executable
# Tables, figures and the report go here. A narrowed call has a folder of its own.
RESULTS = str(STUDY.results)
# Records, their logs and the jobs' manifests go here, narrowed or not.
SHARED = str(STUDY.folder)


def manifests(*targets):
    """The files whose existence means that the targets' runs have records; without targets, all."""
    return [str(path) for path in STUDY.manifests(*targets)]


def begin_study():
    """Keep a second call out of this results folder, and tell the jobs the settings.

    Snakemake's own lock outlives `kill -9`. This one ends with the process that holds it.
    """
    try:
        if workflow.local_exec and STUDY.uses_gpu(*STUDY.runs()):
            from bneat.network.devices import backend_for

            backend_for("cuda")  # on a cluster, only the jobs can tell
        STUDY.results.mkdir(parents=True, exist_ok=True)
        lock = os.open(STUDY.results / ".lock", os.O_CREAT | os.O_WRONLY, 0o666)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            if error.errno == errno.EWOULDBLOCK:  # others mean a file system without locks
                raise OSError(f"another call is working in {RESULTS}") from None
        STUDY.save()
    except (OSError, ValueError) as error:
        raise WorkflowError(str(error)) from None


def source_files(wildcards):
    return [f"data/raw/{file}" for file in DATASETS[wildcards.dataset].files]


def table_entry(wildcards):
    return STUDY.config["tables"][wildcards.table]


def job_of(wildcards):
    return STUDY.job(f"{wildcards.method}/{wildcards.batch}")


def prepared_files(wildcards):
    return [str(STUDY.dataset_file(name)) for name in job_of(wildcards).datasets]


def compiled_kernels(wildcards):
    method = METHODS[wildcards.method]
    if "numba" not in imported_by(method.path):
        return []
    return f"{SHARED}/compiled/{method.module}-{code_digest(method.path)}"
