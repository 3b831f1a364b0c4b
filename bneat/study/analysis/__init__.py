"""From run records to the reader: collected tables, claims, figures, the report and its publication."""
