"""How broadcasts are held out, and how predictions for them are scored."""
