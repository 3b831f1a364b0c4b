"""The study: data sets, runs, their records and their analysis."""

import sys

# If this optional parser is installed, importing jsonschema builds it, which costs every process of
# the workflow a second. It only serves the "iri" formats, which no schema here or in nbformat uses.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
