"""A multilingual sentence encoder, small enough to ship: what gives the models their knowledge of language."""
