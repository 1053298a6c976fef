"""A turn's labels, codes and note as they are written in a column or tier each."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from newsdesk.core.broadcast import Turn
from newsdesk.core.codebook import Codebook
from newsdesk.core.variables import Variable
from newsdesk.formats.codes import heading_of
from newsdesk.formats.labels import LABELS, YES, spelling_of


def spelled(turn: Turn) -> dict[str, str]:
    """By heading, and empty where the turn has no value."""
    has_spaces = any(not name.isalnum() for name in turn.predicted)
    return defaultdict(
        str,
        {field: spelling_of(getattr(turn, field)) for field in LABELS},
        **{heading_of(name): spelling_of(value) for name, value in turn.codes.items()},
        story_id=spelling_of(turn.story_id or None),
        predicted=(", " if has_spaces else " ").join(turn.predicted),
        estimated=YES if turn.estimated else "",
        flag="" if turn.note is None else YES,
        note=spelling_of(turn.note or None),
    )


def vocabularies(codebook: Codebook) -> dict[str, Variable]:
    """The closed variables by heading, whose values another program can offer as a list."""
    built_in = {str(field): variable for field, variable in LABELS.items() if variable.values}
    return built_in | {heading_of(variable.name): variable for variable in codebook.variables if variable.values}


def to_write(turns: Sequence[Turn], codebook: Codebook) -> tuple[list[Turn], list[str]]:
    """The turns, with story ids only where titles cannot tell the stories apart, and the headings to write.

    `codebook` has a variable for each of their codes. Every variable gets a heading, so that it can be filled in
    elsewhere, and the others where a turn has them.
    """
    uses = Counter(story.title for story in {turn.story for turn in turns} if story)
    kept = [replace(turn, story_id="") if turn.story_id and uses[turn.topic or ""] < 2 else turn for turn in turns]
    names = [variable.name for variable in codebook.variables]
    others = [field for field in ("story_id", "predicted", "estimated") if any(getattr(turn, field) for turn in kept)]
    notes = ["flag", "note"] if any(turn.note is not None for turn in kept) else []
    return kept, [*map(str, LABELS), *map(heading_of, names), *others, *notes]
