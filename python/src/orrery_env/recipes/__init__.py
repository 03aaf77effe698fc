"""Training recipes, run with `python -m`. They need the `trl` extra."""
