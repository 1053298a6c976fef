"""Who is speaking, from tags in the text such as `Ann Lee:`, `[SPEAKER_00]:` and `JANE DOE, HOST:`."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Role, Turn
from newsdesk.formats.labels import role_in

_TAG = re.compile(
    r"\[([^\[\]\n]{1,80})\]:\s*"
    r"|[\[(]((?i:speaker)[ _]?\w{1,3})[\])]\s*"
    r"|([^\W_](?:[^:：\n()]|\([^()\n]{0,60}\)){0,139}+)(?::(?:\s+|$|(?=[^\W\d_]))|：\s*)"
)
_ASIDE = re.compile(r"\s*\([^()]*\)")
_PARTICLES = re.compile("al|and|bin|da|de|del|della|den|der|di|dos|du|el|for|la|le|of|the|van|von|y|&")
# Words that come before a colon in ordinary sentences and in headings.
NO_NAME = re.compile(
    r"(?:note|notes|warning|update|tip|hint|example|source|title|subject|date|time|location|duration|language|kind"
    r"|transcript|summary|topic|today|tonight|tomorrow|breaking|breaking news|headlines?|look|listen|remember|quote"
    r"|first|second|third|finally|next|now|so|well|okay|ok|yes|no|and|but|also|plus|again|one|two|three|https?|e-?mail"
    r"|(?:step|part|chapter|episode|number|question|tip|rule|day|season) \w+"
    r"|copyright|aired|exported|generated|report)",
    re.I,
)
_SENTENCE_WORD = re.compile("i|we|you|he|she|it|they|this|that|is|are|was|were|said|says|say|asked|here|there|to", re.I)


class SpeakerTag(Struct, frozen=True):
    name: str
    # What follows the name, as in "CNN ANCHOR".
    description: str
    # The text after the tag.
    rest: str
    # Set apart by brackets, or written as names are.
    plain_to_see: bool
    bracketed: bool = False

    @property
    def role(self) -> Role | None:
        if self.bracketed:
            return None
        # Chinese sets the role beside the name with only a space, as in 记者 王明.
        caseless = self.name.lower() == self.name.upper()
        return role_in(self.description) if self.description else role_in(self.name, alone=not caseless)


def find_tag(text: str) -> SpeakerTag | None:
    """What may be a speaker's tag at the start of `text`."""
    match = _TAG.match(text) if ":" in text or "：" in text or text[:1] in "[(" else None
    if not match:
        return None
    rest = text[match.end() :]
    if name := match[1] or match[2]:
        return SpeakerTag(name.strip(), "", rest, True, True)
    whole = " ".join(match[3].split())
    name, _, description = (part.strip() for part in _ASIDE.sub("", whole).partition(","))
    if not description or not (role_in(description) or (" " in name and name.isupper())):
        asides = " ".join(aside.strip(" ()") for aside in _ASIDE.findall(whole))
        name, description = f"{name}, {description}".rstrip(", "), asides if role_in(asides) else ""
        if any(aside.strip(" ()").isdigit() for aside in _ASIDE.findall(whole)):
            name = whole
    if NO_NAME.fullmatch(name) or len(name.split()) > 6 or len(name) > 60 or re.search(r'[?!"。？！，]', name):
        return None
    return SpeakerTag(name, description, rest, looks_like_name(name))


@lru_cache(maxsize=1024)
def looks_like_name(name: str) -> bool:
    words = name.split()
    if not words or any(_SENTENCE_WORD.fullmatch(word) for word in words[:-1] if word != "I"):
        return False
    if len(words) == 1 and re.fullmatch(r"[^\W\d]+[-_#]?\d+", name):
        return True
    if name.lower() == name.upper():
        return len(name) <= 12 and not name[0].isdigit()
    capitals = all(not word[0].islower() or _PARTICLES.fullmatch(word) for word in words)
    return capitals and name[0].isupper() and not re.search(r"[a-z]{4}\. ", name)


def trusted_tags(tags: Sequence[SpeakerTag | None]) -> list[SpeakerTag | None]:
    """Of the possible tags of a file's cues or paragraphs, those that name speakers.

    One capitalised word before a colon proves nothing, so the file as a whole must show that it uses tags.
    """
    found = [tag for tag in tags if tag]
    counts = Counter(tag.name for tag in found)
    plain = [tag for tag in found if tag.plain_to_see]
    nearly_all = len(found) >= 0.8 * len(tags) and len(found) > 1
    in_use = (
        nearly_all
        or any(tag and tag.plain_to_see for tag in tags[:3])
        or any(tag.bracketed or tag.role or counts[tag.name] > 1 for tag in plain)
        or (len(found) > 1 and 4 * len(found) > len(tags) and tags[0] is not None)
    )

    def trusted(tag: SpeakerTag) -> bool:
        if tag.plain_to_see or tag.role:
            return True
        words = tag.name.lower().split()
        short = len(words) <= 4 and not any(map(_SENTENCE_WORD.fullmatch, words))
        return (nearly_all and (short or counts[tag.name] > 1)) or (short and counts[tag.name] > 1 and len(words) < 3)

    return [tag if in_use and tag and trusted(tag) else None for tag in tags]


def with_tags(turns: Sequence[Turn]) -> list[Turn] | None:
    """The turns with the speakers and roles that their texts begin with; None if none does."""
    tags = trusted_tags([find_tag(turn.text) for turn in turns])
    pairs = zip(turns, tags, strict=True)
    tagged = [replace(turn, speaker=tag.name, text=tag.rest, role=tag.role) if tag else turn for turn, tag in pairs]
    return tagged if any(tags) else None


def tag_for(name: str) -> str:
    """A tag for a name that is known to be one, and may say a role, as in Ann Lee (Host)."""
    tag = find_tag(f"{name}: ")
    return f"{name}: " if tag and tag.plain_to_see and not tag.rest else written_tag(name)


def written_tag(name: str) -> str:
    """A tag that is read back as this name."""
    name = " ".join(name.split())
    tag = find_tag(f"{name}: ")
    if tag and tag.plain_to_see and tag.name == name and not tag.role:
        return f"{name}: "
    return f"[{name.replace('[', '(').replace(']', ')')[:80]}]: "
