"""How much a file of turns may hold. Each limit is far above a ten-hour transcript."""

MAX_BYTES = 100 * 2**20
MAX_DEPTH = 64
MAX_SECONDS = 168 * 3600.0
MAX_TURNS = 200_000
MAX_LINES = 1_000_000
MAX_AT_ONCE = 100
MAX_COLUMNS = 1_000

TOO_LARGE = f"larger than the limit of {MAX_BYTES // 2**20} MB for a file of turns"
TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"
TOO_MANY_TURNS = f"more than the limit of {MAX_TURNS:,} turns"


def impossible(start: float, end: float) -> str | None:
    """Why nothing can last from `start` to `end`; None if it can."""
    if 0 <= start <= end <= MAX_SECONDS:
        return None
    if start < 0 or end < 0:
        return f"has a negative time ({min(start, end):g} s)"
    if end < start <= MAX_SECONDS:
        return f"ends ({end:g} s) before it starts ({start:g} s)"
    return f"has a time ({max(start, end):g} s) outside the limit of {MAX_SECONDS / 3600:g} hours"
