"""Speed and memory, measured. `make bench` runs them all; docs/performance.md has the figures."""
