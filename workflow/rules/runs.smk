# From prepared arrays to run records.


rule compile:
    output:
        touch(f"{SHARED}/compiled/{{module}}-{{code}}"),
    log:
        f"{SHARED}/logs/compile/{{module}}-{{code}}.log",
    wildcard_constraints:
        module=r"\w+",
        code="[0-9a-f]+",
    priority: 1
    shell:
        "{PYTHON:q} -m bneat.study.running.warm_up {wildcards.module} 2>&1 | tee {log:q}"


# The job's name holds the digests of its runs' settings and code, so an edit asks for a new manifest.
# The records are no declared output, since Snakemake deletes those when a job is killed.
rule train:
    input:
        data=prepared_files,
        kernels=ancient(compiled_kernels),
    output:
        f"{SHARED}/manifests/{{method}}/{{batch}}.json",
    log:
        f"{SHARED}/logs/jobs/{{method}}/{{batch}}.log",
    wildcard_constraints:
        method=r"\w+",
    shell:
        "{PYTHON:q} -m bneat.study.running.job {RESULTS:q} {wildcards.method}/{wildcards.batch} 2>&1 | tee {log:q}"


# A rule of its own, so that a profile can give it another partition and more memory.
use rule train as train_on_gpu with:
    wildcard_constraints:
        method=r"\w+",
        batch=".+-gpu",
    resources:
        gpu=1,


ruleorder: train_on_gpu > train


rule runs:
    input:
        manifests(),
    localrule: True
