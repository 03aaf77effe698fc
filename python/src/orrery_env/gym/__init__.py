"""A folder of components for NeMo Gym. `python -m orrery_env.gym` prints its path, for `--search-dir`."""
