"""Which speakers' names say who somebody is, and which may be one name."""

import re
from difflib import SequenceMatcher

from newsdesk.core.variables import folded

_ROLES = """
speaker spk spkr voice voiceover channel track talker person participant male female man woman boy girl child crowd all
both audience member anchor host cohost presenter newsreader announcer narrator moderator reporter correspondent guest
journalist soundbite interviewer interviewee caller translator interpreter the other none sprecher sprecherin
moderatorin reporterin gast locuteur locutrice présentateur présentatrice journaliste invité invitée locutor locutora
hablante presentador presentadora reportero reportera periodista
说话人 发言人 播音 播音员 记者 主持人 主播 解说 同期 同期声 男 女"""
_WORD = rf"(?:{'|'.join(_ROLES.split())}|[a-z]|\d+)"
_PLACEHOLDER = re.compile(
    rf"(?:{_WORD}\b\W*)*"
    # Longer numbers, as in ls4077, are the ids of a whole corpus.
    rf"|[^\W\d]+\W*\d{{1,2}}|(?:s|{'|'.join(_ROLES.split())})\d+"
    r"|(?:unidentified|unknown|unnamed|anonymous|unbekannt|inconnu|desconocid).*"
)


def is_placeholder(name: str) -> bool:
    """Whether it only tells the voices of one broadcast apart, as S1, Speaker B, Host and Unidentified Man do."""
    return bool(_PLACEHOLDER.fullmatch(folded(name[:100]).strip("()[]<>?: ")))


def share_letters(one: str, other: str, least: float) -> bool:
    """Whether two spellings have at least that share of their letters in common, in order."""
    if one == other:
        return True
    matcher = SequenceMatcher(None, one, other)
    return matcher.quick_ratio() >= least and matcher.ratio() >= least
