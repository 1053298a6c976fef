"""What the project's people say of one broadcast's speakers: who they are, and their usual roles."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from newsdesk.core.broadcast import Kind, Role
from newsdesk.core.suggestion import Reason, Suggestion
from newsdesk.core.variables import folded
from newsdesk.summary.summary import Analysis
from newsdesk.text.speakers import share_letters

if TYPE_CHECKING:
    from newsdesk.workflows.people.appearances import Appearance

_SAME_SPELLING = 0.75


class UsualRole(Struct, frozen=True):
    role: Role
    # The appearances in which they had it, and those in which they had any.
    times: int
    of: int


class Identities(Struct, frozen=True):
    # By unnamed speaker: the person whose voice it is. Empty where no name is wanted.
    names: dict[str, str] = {}
    # By `folded` name.
    roles: dict[str, UsualRole] = {}
    # By unnamed speaker: the person whom they only resemble, which is enough if the words agree.
    resemblances: dict[str, str] = {}

    def applied(self, analysis: Analysis) -> Analysis:
        """A known voice outranks the name and the role that a model gathered from the words."""
        turns, suggestions = analysis.broadcast.turns, analysis.suggestions
        if not suggestions or self == Identities():
            return analysis
        said = {turn.speaker: each.name for turn, each in zip(turns, suggestions, strict=True) if each.name}
        names = {who: name for who, name in self.resemblances.items() if who in said and _may_be(said[who], name)}
        names |= self.names
        by_voice = set(map(folded, names.values()))
        people = {turn.speaker: names.get(turn.speaker) or turn.speaker for turn in turns}
        roles = {speaker: self.roles.get(folded(name)) for speaker, name in people.items()}
        result = []
        for turn, suggestion in zip(turns, suggestions, strict=True):
            if turn.speaker in names or (suggestion.name and folded(suggestion.name) in by_voice):
                suggestion = replace(suggestion, name=names.get(turn.speaker) or None)
            if usual := roles[turn.speaker]:
                suggestion = _with_role(suggestion, usual, people[turn.speaker])
            result.append(suggestion)
        return replace(analysis, suggestions=tuple(result))


def usual_role(appearances: Iterable["Appearance"]) -> UsualRole | None:
    """None if they have had no role, or two equally often."""
    counts = Counter(each.role for each in appearances if each.role)
    ranked = counts.most_common(2)
    if not ranked or (len(ranked) > 1 and ranked[0][1] == ranked[1][1]):
        return None
    return UsualRole(*ranked[0], counts.total())


def usual_roles(people: Mapping[str, Sequence["Appearance"]], but_in: str = "") -> dict[str, UsualRole]:
    """By `folded` name, leaving out one broadcast."""
    roles = {name: usual_role(each for each in own if each.broadcast != but_in) for name, own in people.items()}
    return {folded(name): role for name, role in roles.items() if role}


def _may_be(said: str, name: str) -> bool:
    """Whether it is part of the name, or the name as a recogniser might spell it."""
    said, name = folded(said), folded(name)
    return set(said.split()) <= set(name.split()) or share_letters(said, name, _SAME_SPELLING)


def _with_role(suggestion: Suggestion, usual: UsualRole, name: str) -> Suggestion:
    # Laplace's rule of succession.
    confidence, agrees = (usual.times + 1) / (usual.of + 2), suggestion.role is usual.role
    reason = Reason(Kind.ROLE, f"{name}'s usual role")
    return replace(
        suggestion,
        role=usual.role,
        role_confidence=round(max(confidence, suggestion.role_confidence * agrees), 4),
        reasons=(reason, *(each for each in suggestion.reasons if agrees or each.kind != Kind.ROLE)),
    )
