"""The commands: parse, call a workflow, print."""
