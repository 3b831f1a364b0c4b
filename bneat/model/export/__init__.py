"""A model as one file that runs without bneat: a C header, or Python with the standard library alone."""

from pathlib import PurePath

import numpy as np

from bneat.model.export import python
from bneat.model.export.c_header import Header
from bneat.model.export.c_source import Dialect, TooLargeForFloat, identifier
from bneat.model.export.change import made_up_rows, measure_change
from bneat.model.export.plan import Plan
from bneat.model.export.report import ALL_COLUMNS_NOTE, ExportReport
from bneat.model.table_model import Inputs, TableModel
from bneat.version import __version__

_HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx")
_SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".ino")


def export_model(
    model: TableModel,
    file: PurePath,
    samples: int | None = None,
    unfamiliar: str | bool | None = None,
    double: bool = False,
    rows: Inputs | None = None,
) -> tuple[str, ExportReport]:
    """The text for a file of that name, and its report. The choices are those of the estimators' `export`."""
    if file.suffix.lower() in _SOURCE_SUFFIXES:
        raise ValueError(f"C is exported as a header: name it {file.with_suffix('.h')}")
    is_c = file.suffix.lower() in _HEADER_SUFFIXES
    plan = Plan.of(model, samples, ("none" if is_c else "all") if unfamiliar is None else unfamiliar)
    if rows is not None and not len(rows.x):
        raise ValueError("there are no rows to compare the export on")
    notes = [ALL_COLUMNS_NOTE] * plan.needs_every_column
    export = (
        Header(plan, Dialect(identifier(file.stem), bool(double))) if is_c else python.Module(plan, notes)
    )
    report = ExportReport(
        language="C" if is_c else "Python",
        is_classifier=model.classes is not None,
        columns=[column.name for column in (plan.columns if is_c else plan.needed_columns)],
        n_table_columns=len(model.columns),
        samples=plan.samples,
        n_elements=model.predictor.genome.n_elements(),
        n_numbers=export.n_numbers,
        n_bytes=export.n_bytes,
        table_bytes=export.table_bytes if isinstance(export, Header) else None,
        operations=plan.operations(),
        change=measure_change(
            plan, rows or made_up_rows(model, np.random.default_rng(0)), is_c and not double
        ),
        has_flag=plan.flag != "none",
        on_own_rows=rows is not None,
        needs_every_column=plan.needs_every_column,
    )
    if isinstance(export, Header):
        title = f"A Bayesian network, exported by bneat {__version__}, for C99 or C++."
        return export.text([title, "", *report.lines(), *notes]), report
    return export.text, report


def export_python(model: TableModel) -> str:
    return export_model(model, PurePath("model.py"))[0]


def flash_bytes(model: TableModel, samples: int | None) -> int:
    """About what the C header takes without the flag; in double precision if a float will not do."""
    plan = Plan.of(model, samples, "none")
    try:
        return Header(plan, Dialect("net", double=False)).n_bytes
    except TooLargeForFloat:
        return Header(plan, Dialect("net", double=True)).n_bytes
