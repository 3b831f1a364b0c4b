"""From compact tables and verdicts to tables, figures and the report."""
