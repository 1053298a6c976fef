"""From labels to models, and from models to their scores and errors."""
