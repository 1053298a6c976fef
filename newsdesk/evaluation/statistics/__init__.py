"""Who was heard on what, and for how long."""
