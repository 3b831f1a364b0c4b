"""`bneat export`: the model as one Python file."""

import argparse

from bneat.cli.common import check_output, write
from bneat.model.export import export_python
from bneat.model.storage import load_model


def run(arguments: argparse.Namespace) -> None:
    check_output(arguments.out, arguments.model)
    write(arguments.out, export_python(load_model(arguments.model)))
