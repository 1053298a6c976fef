"""The two papers' experiments, made again on a project's broadcasts."""
