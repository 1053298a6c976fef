"""Scripts, tokens, languages, sentences and the stock phrases of news."""
