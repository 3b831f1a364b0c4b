"""Files, threads and compilation: what every part needs, and nothing about networks."""
