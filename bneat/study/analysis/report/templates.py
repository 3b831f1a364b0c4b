"""Filling the templates in workflow/report."""

from typing import Any

import jinja2
import yaml

from bneat.study.analysis.fingerprints import TEMPLATES
from bneat.study.analysis.names import listed
from bneat.study.analysis.result_table import markdown_text


def fill(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"markdown_text": markdown_text, "listed": listed}
    environment.globals["references"] = yaml.safe_load(
        (TEMPLATES / "references.yaml").read_text(encoding="utf-8")
    )
    return environment.get_template(template).render(values)
