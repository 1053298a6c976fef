"""A project's people: where they speak, and their voices in other broadcasts."""
