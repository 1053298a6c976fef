"""What the commands and the window know of feeds before any is fetched."""

import re

# How many episodes are taken from a feed when it is added, and at most from each at a later fetch.
FIRST_EPISODES, MOST_NEW = 5, 10
# Of one episode.
SIZE_LIMIT_MB = 2000
_SCHEME = re.compile(r"\s*[a-z][a-z\d+.-]+://", re.I)


def is_address(text: str) -> bool:
    """Whether it is written as an address, of any scheme, and not as a path."""
    return bool(_SCHEME.match(text))
