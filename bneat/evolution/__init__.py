"""The search for genomes, one module per idea."""
