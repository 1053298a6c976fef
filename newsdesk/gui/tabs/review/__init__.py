"""The Review tab: where the models go wrong."""
