# For `snakemake --sdm conda`. study.post-deploy.sh adds the packages that `make setup` installs.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
