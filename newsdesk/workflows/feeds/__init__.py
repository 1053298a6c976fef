"""Following podcast feeds: fetching their episodes into a project, and the digest of what is new."""
