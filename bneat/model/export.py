"""A model as one Python file that needs only the standard library."""

import ast
import inspect
import pprint
from types import ModuleType
from typing import Any

from bneat.genome.genes import ACTIVATIONS, STEEPNESS
from bneat.model import noise, scaling, standalone, support
from bneat.model.columns import CategoryColumn
from bneat.model.encoding import CONSTANT_TOLERANCE
from bneat.model.predictor import NUMBER_FIELDS, Predictor
from bneat.model.storage import to_json
from bneat.model.table_model import TableModel
from bneat.tables import cells
from bneat.version import __version__

# No name or label goes into this text: they appear as escaped literals in MODEL alone.
_DOCSTRING = f'''"""A Bayesian network, exported by bneat {__version__}.

It needs Python 3.11 or later, and no package.
A row is a dict from column names to values, or a list in the order of MODEL["names"].
Numbers are plain (1234.5), dates and times are ISO (2024-01-31, 07:35), and None or "" is a gap.

    predict(rows), predict_proba(rows), predict_uncertainty(rows), describe(row)
"""'''


def export_python(model: TableModel) -> str:
    imports, bodies = zip(*map(_parts, (cells, standalone)), strict=True)
    literal = pprint.pformat(_constants(model), width=110, compact=True, sort_dicts=False)
    # Everything beyond ASCII is inside a string, where an escape means the same in any editor.
    literal = literal.encode("ascii", "backslashreplace").decode()
    lines = sorted({line for each in imports for line in each}, key=lambda line: (line[0] == "f", line))
    ending = f'MODEL.update(\n{literal}\n)\n\nif __name__ == "__main__":\n    _main()\n'
    return "\n\n\n".join([_DOCSTRING + "\n\n" + "\n".join(lines), *bodies, ending])


def _parts(module: ModuleType) -> tuple[list[str], str]:
    """A module's imports from the standard library, and all that follows its imports."""
    source = inspect.getsource(module)
    imports = [each for each in ast.parse(source).body if isinstance(each, ast.Import | ast.ImportFrom)]
    lines = [line for line in map(ast.unparse, imports) if not line.startswith("from bneat")]
    return lines, "\n".join(source.splitlines()[imports[-1].end_lineno :]).strip()


def _constants(model: TableModel) -> dict[str, Any]:
    stored = to_json(model)
    predictor, columns = stored["predictor"], stored["encoder"]["columns"]
    for entry, column in zip(columns, model.encoder.columns, strict=True):
        if isinstance(column, CategoryColumn):
            entry |= {"first_slot": column.first_slot, "takes_any": column.takes_any_value}
    return {
        "target": model.target,
        "labels": stored["classes"] and stored["classes"]["labels"],
        "costs": model.costs,
        "constant_tolerance": CONSTANT_TOLERANCE,
        "names": model.columns,
        "named": model.named,
        "columns": columns,
        **{name: predictor[name] for name in NUMBER_FIELDS},
        "target_scale": predictor["target"],
        "noise": predictor["noise"],
        "largest_log_factor": noise.LARGEST_LOG_FACTOR,
        "scaling": [column[:-2] for column in zip(*predictor["scaling"].values(), strict=True)],
        "bounds": list(zip(predictor["scaling"]["low"], predictor["scaling"]["high"], strict=True)),
        "limit": scaling.LIMIT,
        "support": predictor["support"],
        "drift_support": (predictor["support_in_use"] or predictor["support"])
        if predictor["drift"]
        else None,
        "needed_inputs": model.predictor.needed_inputs().nonzero()[0].tolist(),
        "range_margin": support.RANGE_MARGIN,
        "radius_margin": support.RADIUS_MARGIN,
        "steepness": STEEPNESS,
        "n_outputs": model.predictor.genome.n_outputs,
        "nodes": _nodes(model.predictor),
    }


def _nodes(predictor: Predictor) -> list[dict[str, Any]]:
    genome = predictor.genome
    order, first, _, _ = genome.wiring()
    mu, sigma, n_nodes = genome.mu.tolist(), genome.sigma.tolist(), len(genome.nodes)
    links = list(zip(genome.links[:, 0].tolist(), mu[n_nodes:], sigma[n_nodes:], strict=True))
    return [
        {
            "key": int(genome.nodes[node]),
            "activation": ACTIVATIONS[genome.activations[node]],
            "mu": mu[node],
            "sigma": sigma[node],
            "links": links[first[node] : first[node + 1]],
            "noise": predictor.table[node].tolist(),
        }
        for node in order
    ]
