"""The Review tab: errors, pictures, training runs and the papers' experiments."""
