"""What the stages learn with. Predicting needs numpy alone; only `fitting` and `stacking` need more."""
