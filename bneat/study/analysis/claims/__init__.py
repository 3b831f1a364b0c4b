"""From compact tables to intervals and verdicts."""
