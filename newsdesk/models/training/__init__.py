"""Makes the weights that ship. Nothing that users run imports it."""
