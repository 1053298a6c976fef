"""How several people's work adds up."""
