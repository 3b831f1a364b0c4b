"""A fitted model: predict, save, draw and export."""
