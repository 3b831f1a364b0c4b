# From source files to prepared arrays.

MIRROR = PROJECT / "data" / "mirror"
MIRROR_FLAG = "--mirror-only" if STUDY.config["mirror"] else ""


rule fetch:
    output:
        "data/raw/{file}",
    log:
        "data/raw/logs/{file}.log",
    wildcard_constraints:
        file="|".join(SOURCES),
    localrule: True  # a cluster's nodes often have no way out
    params:
        sha256=lambda wildcards: SOURCES[wildcards.file].sha256,
    shell:
        "{PYTHON:q} -m bneat.study.data.sources {output:q} {MIRROR:q} {MIRROR_FLAG} 2>&1 | tee {log:q}"


rule prepare:
    input:
        source_files,
    output:
        "data/processed/{dataset}.npz",
    log:
        "data/processed/logs/{dataset}.log",
    wildcard_constraints:
        dataset="|".join(DATASETS),
    localrule: True
    params:
        revision=lambda wildcards: DATASETS[wildcards.dataset].revision,
    shell:
        "{PYTHON:q} -m bneat.study.data.datasets {wildcards.dataset} data/raw {output:q} 2>&1 | tee {log:q}"


rule prepare_table:
    input:
        lambda wildcards: table_entry(wildcards)["path"],
    output:
        f"{SHARED}/data/{{table}}.npz",
    log:
        f"{SHARED}/logs/tables/{{table}}.log",
    localrule: True
    params:
        entry=lambda wildcards: json.dumps(table_entry(wildcards), sort_keys=True),
        revision=declared()[TABLE_ENCODING]["revision"],
    shell:
        "{PYTHON:q} -m bneat.study.data.user_tables {params.entry:q} {output:q} 2>&1 | tee {log:q}"
