"""What an episode is known by before it is downloaded.

No one field will do: guids go missing or serve every hour's bulletin, addresses gain counters, and titles are edited.
So an episode has several keys, and is one that has entered if any key matches. With none, its sound decides.
"""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence

from newsdesk.formats.podcast.feed import Episode


def digest(*parts: object) -> str:
    """Gives away nothing of an address or a guid, either of which may hold a token."""
    return hashlib.blake2b("\0".join(map(str, parts)).encode(errors="replace"), digest_size=8).hexdigest()


def keys_of(episodes: Sequence[Episode], feed_names: Sequence[str]) -> list[tuple[str, ...]]:
    """For each of a feed's episodes, under each name of the feed. A key that two of them share tells nothing."""
    traits = {_whole(episode): list(_traits(episode)) for episode in episodes}
    uses = Counter(trait for own in traits.values() for trait in own)
    telling = ((whole, *(each for each in traits[whole] if uses[each] == 1)) for whole in map(_whole, episodes))
    return [tuple(digest(name, *trait) for trait in own for name in feed_names) for own in telling]


def _whole(episode: Episode) -> tuple[object, ...]:
    return episode.guid, episode.title, episode.date, episode.enclosures[0]


def _traits(episode: Episode) -> Iterator[tuple[object, ...]]:
    link = episode.enclosures[0]
    place = link.address.partition("?")[0]
    if episode.published and episode.has_time:
        fields = {"guid": episode.guid, "address": place, "title": episode.title}
        yield from ((name, value, episode.published.timestamp()) for name, value in fields.items() if value)
    else:
        yield episode.guid, episode.title, episode.date, place, link.length
