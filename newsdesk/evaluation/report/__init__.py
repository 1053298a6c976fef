"""An evaluation as charts and as files."""
