"""Whole tasks, which the commands, the window and the Python API all call."""
