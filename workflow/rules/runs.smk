# From prepared arrays to run records.


# The jobs take its output as `ancient`, so compiling again after a refactor starts no training.
rule compile:
    output:
        touch(f"{SHARED}/compiled/{{module}}"),
    log:
        f"{SHARED}/logs/compile/{{module}}.log",
    benchmark:
        f"{SHARED}/benchmarks/compile/{{module}}.tsv"
    wildcard_constraints:
        module=r"\w+",
    priority: 1
    conda:
        "../envs/study.yaml"
    params:
        code=lambda wildcards: code_digest(f"bneat.study.methods.{wildcards.module}"),
    shell:
        "python3 -m bneat.study.running.warm_up {wildcards.module} 2>&1 | tee {log:q}"


# The job's name holds the digests of its runs' settings and code, so an edit asks for a new manifest.
# The records are no declared output, since Snakemake deletes those when a job is killed.
rule train:
    input:
        data=lambda wildcards: prepared_files(job_of(wildcards).runs),
        kernels=ancient(compiled_kernels),
    output:
        f"{SHARED}/manifests/{{method}}/{{batch}}.json",
    log:
        f"{SHARED}/logs/jobs/{{method}}/{{batch}}.log",
    wildcard_constraints:
        method=r"[\w.]+",
    conda:
        "../envs/study.yaml"
    shell:
        'python3 -m bneat.study.running.job "$BNEAT_RESULTS" {wildcards.method}/{wildcards.batch} 2>&1 | tee {log:q}'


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
        after_forecast(manifests),
    localrule: True
