# From run records to the reader. Each target has its own compact tables, so it needs only its own runs.


# The prepared data tell whether a published run is still current.
rule collect:
    input:
        lambda wildcards: manifests(wildcards.target),
        lambda wildcards: prepared_files(STUDY.runs(wildcards.target)),
    output:
        collected("{target}"),
    log:
        f"{RESULTS}/logs/collect/{{target}}.log",
    benchmark:
        f"{RESULTS}/benchmarks/collect/{{target}}.tsv"
    wildcard_constraints:
        target="|".join(TARGETS),
    localrule: True
    conda:
        "../envs/study.yaml"
    params:
        made_from=lambda wildcards: fingerprints.of_collection(STUDY, wildcards.target),
    shell:
        'python3 -m bneat.study.analysis collect "$BNEAT_RESULTS" {wildcards.target} 2>&1 | tee {log:q}'


for target in TARGETS:

    rule:
        name:
            f"notebook_{target}"
        input:
            collected(target),
        output:
            reported(notebook_files(target), target),
        log:
            f"{RESULTS}/logs/notebooks/{target}.log",
        benchmark:
            f"{RESULTS}/benchmarks/notebook/{target}.tsv"
        localrule: True
        conda:
            "../envs/study.yaml"
        params:
            target=target,
            code=lambda wildcards, target=target: fingerprints.notebook_code(target),
        shell:
            'python3 -m bneat.study.analysis notebook "$BNEAT_RESULTS" {params.target} 2>&1 | tee {log:q}'

    rule:
        name:
            target
        input:
            after_forecast(lambda target=target: target_files(target)),
        localrule: True


rule report:
    input:
        after_forecast(lambda: [file for t in STUDY.targets for file in collected(t) + notebook_files(t)]),
    output:
        reported(REPORT_FILES, "The report"),
    log:
        f"{RESULTS}/logs/report.log",
    benchmark:
        f"{RESULTS}/benchmarks/report/report.tsv"
    localrule: True
    conda:
        "../envs/study.yaml"
    params:
        code=lambda wildcards: fingerprints.report_code(),
    shell:
        'python3 -m bneat.study.analysis report "$BNEAT_RESULTS" 2>&1 | tee {log:q}'


rule compare:
    input:
        compared_files,
    output:
        reported(COMPARE_FILES, "Comparison"),
    log:
        f"{RESULTS}/logs/compare.log",
    localrule: True
    conda:
        "../envs/study.yaml"
    params:
        made_from=lambda wildcards: fingerprints.of_comparison(STUDY),
    shell:
        'python3 -m bneat.study.analysis compare "$BNEAT_RESULTS" 2>&1 | tee {log:q}'
