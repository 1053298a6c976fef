"""Scripts, tokens, languages, sentences and hand-offs."""
