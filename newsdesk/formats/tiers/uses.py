"""A guess at what each tier holds."""

import re
from bisect import bisect_left

from newsdesk.formats.codes import NEW_VARIABLE
from newsdesk.formats.labels import LABELS, PARSERS, mostly_parse
from newsdesk.formats.source import LayoutPart, SourceFile
from newsdesk.formats.tiers.coded import SPEECH, find_codes, new_use, note_vocabularies, offer_variables
from newsdesk.formats.tiers.lanes import LANE
from newsdesk.formats.tiers.tier import Tier

USES = {
    "speaker": "One speaker's speech",
    "text": "Speech of any speaker",
    "names": "Speakers' names",
    "words": "Times of words",
    **{field: f"{variable.noun.capitalize()}s" for field, variable in LABELS.items()},
    "story_id": "Story ids",
    "predicted": "Which labels are predictions",
    "estimated": "Which times are estimated",
    "flag": "Flags",
    "note": "Notes",
    "ignore": "Leave out",
}
SILENCE = {"sil", "sp", "<sil>", "<eps>", "<p:>", "<p>", "#", "_", "silent", "pau", "[sil]"}
# The words in a tier's name that say what it holds. The first to match wins.
_NAME_WORDS = {
    "ignore": "phone|phon|phoneme|phonetic|ipa|mau|kan|syll|syllable|tone|tobi|pitch|stress|prosody|morph|morpheme"
    "|gloss|pos|lemma|translation|ft|comment|note|noise|event|gesture|gaze|misc|traduction|kommentar",
    "story_id": "(?:story|topic)[ _]id",
    **{field: field for field in PARSERS if field not in ("story_id", "note")},
    "topic": "topic|story|stories",
    "words": "word|token|ort|mot|wort|palabra",
    "text": "text|tx|transcript|transcription|trans|utterance|utt|sentence|phrase|ortho|orthography|ipu|default|speech",
}
_WHOLE_WORD = "(?<![a-z])(?:{})s?(?![a-z])"
_KINDS = {use: re.compile(_WHOLE_WORD.format(words)) for use, words in _NAME_WORDS.items()}
_NAMES = re.compile(r"speakers?|spk|speaker[ _](?:name|id)s?|who|locuteurs?|sprecher|turns?|diari[sz]ation")
_REFERENCE = re.compile(_WHOLE_WORD.format("ref|id|segnum"))
# In seconds: how far apart two tiers may put one boundary.
_SAME_BOUNDARY = 0.03
# With more tiers of speech, comparing each pair would take too long.
_MOST_COMPARED = 40


def decide_uses(tiers: list[Tier], source: SourceFile) -> None:
    """Set each tier's use, from the user's choices and else by guessing, and record the layout on `source`."""
    labelled = {tier.parent for tier in tiers if tier.name == f"role@{tier.parent}"}
    by_name = {tier.name: tier for tier in tiers if tier.name}
    for tier in tiers:
        tier.use = "speaker" if tier.name in labelled else _guess(tier, by_name.get(tier.parent))
        # Beside a tier named text, this one names speakers, however long the names.
        if LANE.sub("", tier.name) == "speaker" and tier.use == "speaker" and "text" in by_name and not labelled:
            tier.use = "names"
    find_codes(tiers, labelled, source.codebook)
    if not any(tier.use == "topic" for tier in tiers):
        for tier in tiers:
            tier.use = "topic" if tier.use == "story_id" else tier.use
    doubtful = _drop_layers([tier for tier in tiers if tier.entries and tier.name not in labelled])
    filled = [tier for tier in tiers if tier.entries]
    if filled and not any(tier.use in SPEECH for tier in filled):
        max(filled, key=lambda tier: (tier.aligned, tier.characters)).use, doubtful = "text", True
    doubtful |= any(tier.use == "ignore" and tier.aligned and not tier.parent for tier in filled)
    chosen = source.choices("tier", source.options.tiers, [tier.name for tier in tiers], USES)
    offer_variables(tiers)
    for tier in tiers:
        # Tiers may differ in letter case alone.
        exact = source.options.tiers.get(tier.name)
        pick = exact if exact in USES else chosen.get(tier.name.casefold())
        if pick == NEW_VARIABLE or (not pick and tier.offer and source.options.make_variables):
            pick = new_use(tier, source.codebook)
        tier.use = pick or tier.use
        tier.offer = "" if pick or tier.use != "ignore" else tier.offer
    note_vocabularies(tiers, source)
    for tier in tiers:
        if tier.parent in by_name and by_name[tier.parent].use == "ignore" and tier.use != "speaker":
            tier.use = "ignore"
    if left := [tier.name or "(unnamed)" for tier in filled if tier.use == "ignore"]:
        source.note(f"left out the tiers {', '.join(left[:12])}" + (", …" if len(left) > 12 else ""))
    parts = (
        LayoutPart(tier.name, tier.use, " · ".join(e.text[:60] for e in tier.entries[:6] if e.text), tier.offer)
        for tier in filled
    )
    source.lay_out("tier", parts, USES, ambiguous=doubtful and not chosen)


def owner_name(tier: Tier) -> str:
    """What is left of a name such as "Ann - words" or "tx@Ann" without the word for its content."""
    if "@" in tier.name:
        return tier.name.partition("@")[2]
    name = LANE.sub("", tier.name)
    for pattern in _KINDS.values():
        while (match := pattern.search(name.lower())) and len(name) == len(name.lower()):
            name = name[: match.start()] + name[match.end() :]
    name = name.strip(' -_.:"')
    return "" if name.lower() in ("align", "aligned", "tier") else name


def _guess(tier: Tier, parent: Tier | None) -> str:
    name = LANE.sub("", tier.name).partition("@")[0]
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower().strip()
    if tier.participant and tier.participant == tier.name and not parent:
        return "speaker"
    if name in ("note", "notes") and (tier.aligned or parent):
        return "note"
    # The word tier of the MAUS aligner.
    name = name.replace("ort-mau", "words")
    use = next((use for use, pattern in _KINDS.items() if pattern.search(name)), None)
    if use in PARSERS:
        return use if mostly_parse(use, (entry.text for entry in tier.entries)) else "ignore"
    if use == "ignore" or (use is None and _KINDS["ignore"].search(tier.kind.lower().replace("_", " "))):
        return "ignore"
    if parent:
        if use == "words" or _KINDS["words"].search(tier.kind.lower()):
            return "words" if tier.aligned else "ignore"
        is_bare = _REFERENCE.search(parent.name.lower()) or not parent.characters
        return "text" if use == "text" and is_bare else "ignore"
    if not tier.aligned:
        return "ignore"
    if _NAMES.fullmatch(name) and not tier.participant and _holds_names(tier):
        return "names"
    if use == "text" and (tier.participant or owner_name(tier)):
        return "speaker"
    return use or "speaker"


def _holds_names(tier: Tier) -> bool:
    names = {entry.text for entry in tier.entries}
    return sum(len(name.split()) for name in names) <= 4 * len(names)


def _drop_layers(tiers: list[Tier]) -> bool:
    """Of tiers that describe the same speech twice, keep the fullest. Returns whether there were any."""
    speech = [tier for tier in tiers if tier.use in ("speaker", "text", "words") and not tier.parent]
    if len(speech) > _MOST_COMPARED:
        return False
    # A tier that is named as text outranks one of unknown content.
    speech.sort(key=lambda tier: (tier.use == "speaker", -tier.characters))
    kept: list[Tier] = []
    for tier in speech:
        if any(_same_speech(tier, other) and not _times_the_words(tier, other) for other in kept):
            tier.use = "ignore"
        else:
            kept.append(tier)
    return len(kept) < len(speech)


def _times_the_words(tier: Tier, other: Tier) -> bool:
    """Whether one holds the words of the other's text."""
    words, text = (tier, other) if tier.use == "words" else (other, tier)
    return words.use == "words" and text.use != "words" and words.characters <= 1.25 * text.characters


def _same_speech(tier: Tier, other: Tier) -> bool:
    """Whether both cover the same time and share boundaries, as two speakers never do."""
    if tier.participant != other.participant or (tier.participant and tier.kind == other.kind):
        return False
    if tier.use == other.use == "words" and owner_name(tier) != owner_name(other):
        return False
    coarse, fine = sorted(([e for e in each.entries if e.text not in SILENCE] for each in (tier, other)), key=len)
    lengths = [sum(entry.end - entry.start for entry in entries) for entries in (coarse, fine)]
    if not coarse or min(lengths) < 0.6 * max(lengths):
        return False
    starts = sorted(entry.start for entry in fine)
    windows = ((entry.start - _SAME_BOUNDARY, entry.start + _SAME_BOUNDARY) for entry in coarse)
    return sum(bisect_left(starts, early) < bisect_left(starts, late) for early, late in windows) >= 0.8 * len(coarse)
