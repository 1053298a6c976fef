"""Reading inputs, pairing them, and bringing them into a project."""
