"""Which tiers hold a study's codes, or could."""

import re

from msgspec.structs import replace

from newsdesk.core.codebook import RESERVED_NAMES, Codebook
from newsdesk.core.variables import folded
from newsdesk.formats.codes import CODE, NEW_VARIABLE, use_named
from newsdesk.formats.labels import LABELS
from newsdesk.formats.source import SourceFile
from newsdesk.formats.tables.columns import holds_names
from newsdesk.formats.tiers.lanes import LANE
from newsdesk.formats.tiers.tier import Tier

SPEECH = ("speaker", "text", "names", "words")
# How the TextGrids that newsdesk writes begin.
_OWN_TIERS = ["speaker", "text", *LABELS]
# Briefer intervals of a word or two may be a listener's "yes" and "mm".
_CODED_SECONDS = 3.0
_SAMPLE = 30


def find_codes(tiers: list[Tier], own: set[str], codebook: Codebook) -> None:
    """Set the use of the tiers of known variables, and of those that newsdesk wrote. Leave out others like them.

    `own` names the tiers of speech in an EAF file that newsdesk wrote.
    """
    is_own_grid = [tier.name for tier in tiers[: len(_OWN_TIERS)]] == _OWN_TIERS
    turns = {(e.start, e.end) for tier in tiers if is_own_grid and tier.use == "names" for e in tier.entries}
    is_transcribed = any(tier.use in SPEECH and tier.entries and not tier.vocabulary for tier in tiers)
    for tier in tiers:
        name = _variable_name(tier)
        if tier.name in own or folded(name) in RESERVED_NAMES or (tier.participant and tier.participant == tier.name):
            continue
        on_turns = is_own_grid and all((entry.start, entry.end) in turns for entry in tier.entries)
        is_own = name != "words" and (on_turns or (tier.parent in own and tier.name == f"{tier.kind}@{tier.parent}"))
        names = [name, tier.vocabulary.name] if tier.vocabulary else [name]
        if is_own:
            tier.use = new_use(tier, codebook)
        elif name != "words" and (use := next(filter(None, (use_named(each, codebook) for each in names)), None)):
            tier.use = use
        elif tier.use == "speaker" and (
            is_own_grid or (tier.vocabulary and is_transcribed) or _describes_speech(tier, tiers)
        ):
            tier.use, tier.offer = "ignore", NEW_VARIABLE


def offer_variables(tiers: list[Tier]) -> None:
    """Of the other tiers that are left out, those with a vocabulary or with a label for each utterance."""
    most = sum(len(tier.entries) for tier in tiers if tier.use in SPEECH and tier.use != "words")
    ignored = {tier.name for tier in tiers if tier.use == "ignore"}
    for tier in tiers:
        could_be = tier.use == "ignore" and tier.parent not in ignored and len(tier.entries) <= most
        if could_be and tier.entries and not tier.offer and folded(_variable_name(tier)) not in {"", *RESERVED_NAMES}:
            tier.offer = NEW_VARIABLE if tier.vocabulary or _has_few_values(tier) else "ignore" * bool(tier.parent)


def new_use(tier: Tier, codebook: Codebook) -> str:
    return use_named(CODE + _variable_name(tier).removeprefix(CODE), codebook) or f"{CODE}unnamed"


def note_vocabularies(tiers: list[Tier], source: SourceFile) -> None:
    for tier in tiers:
        if tier.use.startswith(CODE) and tier.vocabulary and tier.vocabulary.values:
            name = tier.use.removeprefix(CODE)
            source.vocabularies[name] = replace(tier.vocabulary, name=name)


def _variable_name(tier: Tier) -> str:
    """Its name without its speaker's, as in tone@Ann or Ann - tone."""
    name = LANE.sub("", tier.name)
    if tier.name == f"{tier.kind}@{tier.parent}" or name.startswith(CODE):
        return tier.kind or name
    name = name.partition("@")[0]
    for owner in filter(None, (tier.parent, tier.participant)):
        name = re.sub(rf"(?<![^\W_]){re.escape(owner)}(?![^\W_])", "", name).strip(" -_.:()[]") or name
    return name


def _has_few_values(tier: Tier) -> bool:
    return holds_names([entry.text for entry in tier.entries])


def _describes_speech(tier: Tier, tiers: list[Tier]) -> bool:
    """Whether it gives a word or two to long stretches in which other tiers have the words."""
    sample = tier.entries[:_SAMPLE]
    seconds = sum(entry.end - entry.start for entry in sample)
    if not sample or seconds < _CODED_SECONDS * len(sample) or not _has_few_values(tier):
        return False
    spoken = (
        entry
        for other in tiers
        if other.use == "words" or (other.use in SPEECH and not _has_few_values(other))
        for entry in other.entries
        if entry.start < sample[-1].end
    )
    return sum(max(0, min(e.end, own.end) - max(e.start, own.start)) for e in spoken for own in sample) > seconds / 2
