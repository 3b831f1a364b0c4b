name: bneat
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  # The same pinned packages as `make setup` installs.
  - pip:
      - --constraint constraints.txt
      - --editable .[study,dev]
