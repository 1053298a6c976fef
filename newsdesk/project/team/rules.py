"""What a project asks of its annotators: blind mode, and a share of the broadcasts coded twice."""

import hashlib
import math
import unicodedata
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from typing import Annotated

import msgspec
from msgspec.structs import replace

from newsdesk.core.errors import NewsdeskError
from newsdesk.project.store.entries import now
from newsdesk.project.store.folder import ProjectFolder

RULES_FILE = "team.json"


class Rules(msgspec.Struct, frozen=True):
    # Whether people start in blind mode.
    blind: bool = False
    # Whether, in blind mode too, they may take the team's stories, and so all code the same units.
    share_stories: bool = False
    # The share of the broadcasts that is set aside. Each is drawn by its id alone, so that every copy draws alike.
    double_coding: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.0
    # Exceptions to the draw, which made the share exact when it was set.
    added: tuple[str, ...] = ()
    spared: tuple[str, ...] = ()
    # Of two copies' rules, the later hold.
    when: Annotated[datetime, msgspec.Meta(tz=True)] = datetime(1970, 1, 1, tzinfo=UTC)

    def sets_aside(self, broadcast_id: str) -> bool:
        is_drawn = _draw(broadcast_id) < self.double_coding
        return broadcast_id not in self.spared if is_drawn else broadcast_id in self.added

    def with_share(self, share: float, broadcast_ids: Collection[str]) -> "Rules":
        """Set aside that share of these broadcasts, rounded up. Only a lower share gives any back."""
        if not 0 <= share <= 1:
            raise NewsdeskError(f"a share of {share:.0%} cannot be set aside: it must be from 0% to 100%")
        count = math.ceil(round(share * len(broadcast_ids), 9))
        if share >= self.double_coding:
            count = max(count, sum(map(self.sets_aside, broadcast_ids)))
        chosen = set(sorted(broadcast_ids, key=lambda name: (not self.sets_aside(name), _draw(name)))[:count])
        drawn = {name for name in broadcast_ids if _draw(name) < share}
        added, spared = tuple(sorted(chosen - drawn)), tuple(sorted(drawn - chosen))
        return replace(self, double_coding=share, added=added, spared=spared)


_decode = msgspec.json.Decoder(Rules).decode


def load_rules(files: ProjectFolder) -> Rules:
    path = files.root / RULES_FILE
    return max(files.read_versions(path, _decode), key=lambda each: each.when) if files.stamp(path) else Rules()


def store_rules(files: ProjectFolder, rules: Rules) -> None:
    """They are dated after the rules that they were made from, even by a slow clock."""
    _write(files, replace(rules, when=max(now(), rules.when + timedelta(microseconds=1))))


def merge_rules(files: ProjectFolder, theirs: Rules) -> bool:
    """Take a copy's rules if they are the later. Returns whether they were."""
    if is_later := theirs.when > load_rules(files).when:
        _write(files, theirs)
    return is_later


def _write(files: ProjectFolder, rules: Rules) -> None:
    # On one line, so that git never mixes two people's rules.
    with files.locked():
        files.write_merged(files.root / RULES_FILE, msgspec.json.encode(rules) + b"\n")


def _draw(broadcast_id: str) -> float:
    """Evenly spread from 0 up to 1. macOS may spell an id's accents apart from their letters."""
    digest = hashlib.sha256(unicodedata.normalize("NFC", broadcast_id).encode(errors="surrogatepass")).digest()
    return int.from_bytes(digest[:6]) / 2**48
