from newsdesk.core.broadcast import Turn, Word


def spoken(text, start=0):
    """One word a second."""
    words = tuple(Word(start + n, start + n + 1, word) for n, word in enumerate(text.split()))
    return Turn(start, words[-1].end, text=text, words=words)
