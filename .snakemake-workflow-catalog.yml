# For https://snakemake.github.io/snakemake-workflow-catalog
usage:
  mandatory-flags:
    desc: Run it from a clone, after `make setup`, since the workflow calls the clone's own package.
  software-stack-deployment:
    conda: true
    singularity: false
    singularity+conda: false
  report: true
