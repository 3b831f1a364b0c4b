"""The published results: writing them, and reading them back."""
