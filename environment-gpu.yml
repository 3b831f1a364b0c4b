# As environment.yml, for an NVIDIA card. It brings about 3 GB of CUDA packages.
name: bneat
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[study,cuda]
