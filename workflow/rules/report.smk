# From run records to the reader. Each target has its own compact tables, so it needs only its own runs.

from bneat.study.analysis import fingerprints
from bneat.study.grid import TARGETS

ANALYSE = ["-m", "bneat.study.analysis"]
REPORT_FILES = [f"{RESULTS}/{name}" for name in ("report.html", "runs.csv", "claims.csv")]


def collected(target):
    return [f"{RESULTS}/{name}" for name in fingerprints.collected_files(target)]


def notebook_files(target):
    names = [f"notebooks/{target}.ipynb", *fingerprints.exhibit_files(target)]
    return [f"{RESULTS}/{name}" for name in names]


def wanted_of(target):
    if target not in STUDY.targets:
        raise WorkflowError(f"the target {target} has no run of these `datasets` and `methods`")
    return notebook_files(target)


rule collect:
    input:
        lambda wildcards: manifests(wildcards.target),
    output:
        collected("{target}"),
    log:
        f"{RESULTS}/logs/collect/{{target}}.log",
    wildcard_constraints:
        target="|".join(TARGETS),
    localrule: True
    params:
        code=fingerprints.collecting_code(),
        quick=STUDY.is_quick,
    shell:
        "{PYTHON:q} {ANALYSE} collect {RESULTS:q} {wildcards.target} 2>&1 | tee {log:q}"


for target in TARGETS:

    rule:
        name:
            f"notebook_{target}"
        input:
            collected(target),
        output:
            notebook_files(target),
        log:
            f"{RESULTS}/logs/notebooks/{target}.log",
        localrule: True
        params:
            target=target,
            code=lambda wildcards, target=target: fingerprints.notebook_code(target),
        shell:
            "{PYTHON:q} {ANALYSE} notebook {RESULTS:q} {params.target} 2>&1 | tee {log:q}"

    rule:
        name:
            target
        input:
            lambda wildcards, target=target: wanted_of(target),
        localrule: True


rule report:
    input:
        [collected(target) + notebook_files(target) for target in STUDY.targets],
    output:
        REPORT_FILES,
    log:
        f"{RESULTS}/logs/report.log",
    localrule: True
    params:
        code=fingerprints.report_code(),
    shell:
        "{PYTHON:q} {ANALYSE} report {RESULTS:q} 2>&1 | tee {log:q}"


# No input, so that it refuses an unfinished study and does not start hours of training.
# No output, since Snakemake would misjudge committed files in a fresh clone.
rule publish:
    log:
        f"{RESULTS}/logs/publish.log",
    localrule: True
    shell:
        "{PYTHON:q} {ANALYSE} publish {RESULTS:q} 2>&1 | tee {log:q}"
