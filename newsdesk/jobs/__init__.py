"""Long work in a child process, with progress and cancel."""
