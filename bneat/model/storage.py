"""Models as versioned JSON. Loading checks every part, and runs nothing that the file says."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from bneat.genome.genes import Genome
from bneat.model.columns import MAX_LEVELS
from bneat.model.cycles import CYCLES
from bneat.model.encoding import Encoder
from bneat.model.predictor import Predictor
from bneat.model.table_model import TableModel
from bneat.support.files import write_atomically
from bneat.tables.limits import MAX_CLASSES, MAX_COLUMNS, MAX_ELEMENTS, MAX_MODEL_BYTES, check_limit
from bneat.tables.table import FIRST_YEAR_OF_FORMAT_1, shorten
from bneat.version import __version__

FORMAT = "bneat-model"
FORMAT_VERSION = 2


def _record(**properties: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _list_of(items: Any, at_most: int, at_least: int = 0) -> dict[str, Any]:
    return {"type": "array", "items": items, "minItems": at_least, "maxItems": at_most}


def _mapping_to(values: Any) -> dict[str, Any]:
    return {"type": "object", "additionalProperties": values}


def _by_kind(kind: str, then: Any, otherwise: Any) -> dict[str, Any]:
    return {"if": {"properties": {"kind": {"const": kind}}}, "then": then, "else": otherwise}


_TEXT, _NUMBER, _FLAG = {"type": "string"}, {"type": "number"}, {"type": "boolean"}
_QUANTITY = {
    "name": _TEXT,
    "kind": {"enum": ["number", "date", "time"]},
    "fill": _NUMBER,
    "varies": _FLAG,
    "has_gaps": _FLAG,
}
_TIME_COLUMN = _record(
    **_QUANTITY,
    order={"enum": ["", "day-first", "month-first"]},
    first_year={"type": "integer", "minimum": 100, "maximum": 9900},
    cycles={**_list_of({"enum": list(CYCLES)}, len(CYCLES)), "uniqueItems": True},
)
_NUMBER_COLUMN = _record(
    **_QUANTITY, unit=_TEXT, decimal={"enum": ["", ".", ","]}, magnitudes=_list_of(_NUMBER, 2, 2)
)
_CATEGORY_COLUMN = _record(
    name=_TEXT,
    kind=_TEXT,
    levels=_list_of(_TEXT, MAX_LEVELS),
    rare=_list_of(_TEXT, 100_000),
    has_gaps=_FLAG,
    shares=_list_of({**_NUMBER, "minimum": 0, "maximum": 1}, MAX_LEVELS + 2, 1),
    verbatim=_FLAG,
)
_COLUMN = _by_kind("number", _NUMBER_COLUMN, _by_kind("category", _CATEGORY_COLUMN, _TIME_COLUMN))
_LABEL = {"type": ["string", "number", "boolean"]}
_IMPORTANCE = _record(column=_TEXT, loss_increase=_NUMBER, standard_error=_NUMBER, direction=_TEXT)
_CLASSES = _record(
    type={"type": "string", "pattern": r"^(bool|u?int\d+|float\d+|str|object|datetime64\[\w+\])$"},
    labels={**_list_of(_LABEL, MAX_CLASSES, 2), "uniqueItems": True},
)
_MODEL = _record(
    target=_TEXT,
    classes={"if": {"type": "null"}, "else": _CLASSES},
    costs={**_list_of({**_NUMBER, "exclusiveMinimum": 0}, MAX_CLASSES), "type": ["array", "null"]},
    columns={**_list_of(_TEXT, MAX_COLUMNS, 1), "uniqueItems": True},
    named=_FLAG,
    # An array holds the pairs of a dict such as `class_weight`, whose keys need not be text.
    parameters=_mapping_to(
        {"type": ["string", "number", "boolean", "null", "array"], "items": _list_of(_LABEL, 2, 2)}
    ),
    importances={**_list_of(_IMPORTANCE, MAX_COLUMNS), "type": ["array", "null"]},
    scores=_mapping_to(_mapping_to(_NUMBER)),
    encoder=_record(columns=_list_of(_COLUMN, MAX_COLUMNS), left_out=_mapping_to(_TEXT)),
    predictor={"type": "object"},  # checks itself, much faster than a schema would
)


def to_json(model: TableModel) -> dict[str, Any]:
    return {
        "target": model.target,
        "classes": None if model.classes is None else _classes_to_json(model.classes),
        "costs": model.costs,
        "columns": model.columns,
        "named": model.named,
        "parameters": model.parameters,
        "scores": model.scores,
        "importances": model.importances,
        "encoder": model.encoder.to_json(),
        "predictor": model.predictor.to_json(),
    }


def _classes_to_json(classes: np.ndarray) -> dict[str, Any]:
    labels = classes.astype(str).tolist() if classes.dtype.kind == "M" else classes.tolist()
    labels = [label.item() if isinstance(label, np.generic) else label for label in labels]
    for label in labels:
        if not isinstance(label, str | int | float):
            raise ValueError(
                f"the label {label!r} cannot be saved as JSON; fit with text or numbers as labels"
            )
    return {"type": "str" if classes.dtype.kind == "U" else classes.dtype.name, "labels": labels}


def to_document(model: TableModel | Genome) -> dict[str, Any]:
    """All that a model file holds, as plain JSON. A bare genome is a network from `bneat.evolve`."""
    content = {"network": model.to_json()} if isinstance(model, Genome) else to_json(model)
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "bneat_version": __version__}
    return {**header, "sha256": digest(content), "model": content}


def save_model(model: TableModel | Genome, path: str | os.PathLike[str]) -> None:
    text = json.dumps(to_document(model), allow_nan=False)
    check_limit(len(text), MAX_MODEL_BYTES, "bytes", "the model")
    write_atomically(path, text + "\n")


def digest(content: Any) -> str:
    """The same after a tool has indented the file, sorted its keys or written 1.0 as 1."""
    canonical = json.loads(json.dumps(content, allow_nan=False), parse_int=float)
    return hashlib.sha256(json.dumps(canonical, sort_keys=True).encode()).hexdigest()


def load_model(path: str | os.PathLike[str]) -> TableModel:
    model = load_model_or_genome(path)
    if isinstance(model, Genome):
        raise ValueError(f"{path} holds a network from bneat.evolve, not a table's model. Use bneat.load.")
    return model


def load_model_or_genome(path: str | os.PathLike[str]) -> TableModel | Genome:
    check_limit(Path(path).stat().st_size, MAX_MODEL_BYTES, "bytes", f"the model file {path}")
    try:
        document = json.loads(Path(path).read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"{path} is damaged, or is not a bneat model: it is not valid JSON ({error})"
        ) from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f"{path} is not a bneat model")
    version = document.get("format_version")
    if type(version) is int and version > FORMAT_VERSION:
        raise ValueError(
            f"{path} has the newer format version {version}, and bneat {__version__} reads up to version "
            f"{FORMAT_VERSION}. Upgrade bneat to load it."
        )
    try:
        if type(version) is not int or version < 1:
            raise ValueError(f"{version!r} is not a format version")
        content = document.get("model")
        model: TableModel | Genome
        if isinstance(content, dict) and list(content) == ["network"]:
            model = Genome.from_json(content["network"])
        else:
            model = _from_json(_from_format_1(content) if version == 1 else content)
        if document.get("sha256") != digest(content):
            raise ValueError("its content does not match its checksum")
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None
    return model


def _from_format_1(content: Any) -> dict[str, Any]:
    """The fields that format 2 added, with the values that change no answer. A predictor reads both."""
    added: dict[str, dict[str, Any]] = {
        "number": {"decimal": "", "magnitudes": [0, 0]},
        "date": {"order": "", "first_year": FIRST_YEAR_OF_FORMAT_1, "cycles": []},
        "category": {"verbatim": False},
    }
    columns = [{**column, **added[column["kind"]]} for column in content["encoder"]["columns"]]
    for column in columns:
        if column["kind"] == "date":
            del column["unit"]
    return {
        **content,
        "encoder": {**content["encoder"], "columns": columns},
        "costs": None,
        "importances": None,
    }


def _from_json(content: Any) -> TableModel:
    from jsonschema import Draft202012Validator

    for error in Draft202012Validator(_MODEL).iter_errors(content):
        raise ValueError(f"at {error.json_path.replace('$', 'model', 1)}, {shorten(error.message, 150)}")
    encoder, predictor = Encoder.from_json(content["encoder"]), Predictor.from_json(content["predictor"])
    check_limit(len(predictor.genome.mu), MAX_ELEMENTS, "elements", "the network")
    stored = content["classes"]
    classes = None if stored is None else np.array(stored["labels"], dtype=stored["type"])
    if (0 if classes is None else len(classes)) != predictor.n_classes:
        raise ValueError("its labels do not match the network's outputs")
    if content["costs"] is not None and len(content["costs"]) != predictor.n_classes:
        raise ValueError("its costs do not match its labels")
    if len(encoder.input_names) != predictor.genome.n_inputs:
        raise ValueError("its columns do not match the network's inputs")
    if not {column.name for column in encoder.columns} <= set(content["columns"]):
        raise ValueError("it encodes a column that it does not list")
    plain = {
        name: content[name]
        for name in ("columns", "named", "target", "parameters", "scores", "costs", "importances")
    }
    return TableModel(encoder, predictor, classes, **plain)
