name: bneat
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pytorch-cpu=2.13.0 # on Linux, pip would take the CUDA build
  # The rest are the pinned packages that `make setup` installs.
  - pip:
      - --constraint constraints.txt
      - --editable .[study]
