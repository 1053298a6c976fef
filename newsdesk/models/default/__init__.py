"""The default models: a pipeline of stages that find roles, stories and a ranking. Start at `pipeline`."""
