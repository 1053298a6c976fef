"""The plain structural rule that stands in where nothing is trained."""

from collections import Counter
from itertools import pairwise

from newsdesk.core.broadcast import Broadcast, Kind, Role
from newsdesk.core.suggestion import Reason, Suggestion

_LEAD_SECONDS = 8.0


def suggest_by_rule(broadcast: Broadcast) -> tuple[Suggestion, ...]:
    """The speaker heard across most of the broadcast is its anchor, and the anchor's longer turns open stories.

    A speaker who follows the anchor at length is a reporter, and everyone else a soundbite.
    """
    turns = broadcast.turns
    if not turns:
        return ()
    first = {turn.speaker: turn.start for turn in reversed(turns)}
    last = {turn.speaker: turn.end for turn in turns}
    anchor = max(first, key=lambda speaker: last[speaker] - first[speaker])
    after_anchor = Counter(b.speaker for a, b in pairwise(turns) if a.speaker == anchor and b.duration >= 20)
    suggestions, story = [], 0
    for turn in turns:
        role = (
            Role.ANCHOR if turn.speaker == anchor else Role.REPORTER if after_anchor[turn.speaker] else Role.SOUNDBITE
        )
        opens = role is Role.ANCHOR and turn.duration >= _LEAD_SECONDS
        story += opens
        suggestions.append(
            Suggestion(
                score=(0.4 if opens else 0.0) + 0.5 * turn.duration / (turn.duration + 20),
                role=role,
                role_confidence=0.5,
                topic=f"Story {story}" if story else "",
                story_start=0.5 * opens,
                reasons=(Reason(Kind.SUMMARY, "a long turn by the anchor"),) if opens else (),
            )
        )
    return tuple(suggestions)
