"""Sentences that run the programme and tell no news, in English and Mandarin."""

import re
from collections.abc import Sequence
from functools import lru_cache

from newsdesk.text.sentences import is_question, split_sentences

_NAME = r"(?-i:[A-Z])[\w'’.-]+(?: (?:(?:al|bin|de|van|von)[ -])?(?-i:[A-Z])[\w'’.-]+){0,3}"
_JOURNALIST = "(?:correspondent|reporter|editor|meteorologist|analyst|colleague)"


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_HAND_OFF = _any_of(
    rf"\bhere(?:['’]s| is) (?:our|more|what|how|the (?:latest|story|report)|.{{0,40}}{_JOURNALIST}|{_NAME})",
    r"\b(?:has|have|with) (?:the|this|that|our|a) (?:story|report|details|latest|update)"
    r"(?:\W*$| (?:from|for|on)\b)",
    r"\b(?:has|have|with) (?:much )?more(?: details)?(?:\W*$| (?:from|on|now)\b)",
    rf"(?:{_NAME}|{_JOURNALIST})(?:,| now)? (?:reports|explains|takes up the story)"
    r"(?:\W*$| (?:now |live )?from\b)",
    r"\btold (?:us|me) (?:how|what|why|about|more)\b|\b(?:spoke|spoken|talked) (?:to|with) (?:us|me)\b",
    r"^(?:earlier,? |so,? )?(?:I|we) (?:asked|spoke (?:to|with)|put that to)\b",
    r"\b(?:sent|sends|filed|files)(?: us)? this report\b",
    r"\bjoin(?:s|ing) (?:us|me)\b|\b(?:I['’]m|we['’]re|I am|we are) (?:now )?joined\b",
    r"\blet(?:['’]s| us) (?:now )?(?:go|turn|head|get|cross)(?: \w+){0,3} to\b",
    r"\blet(?:['’]s| us) (?:now )?(?:bring in|check in|hear|listen|talk (?:to|with))\b",
    r"\bwe (?:now )?(?:go|cross) (?:now |live )*to\b|\b(?:is|are) standing by\b",
    r"\b(?:take|have) a (?:listen|look)\W*$|\blisten to (?:this|what)\b|\bhad (?:this )?to say\W*$",
    rf"\b(?:our|[A-Z]+['’]s)\b.{{0,60}}{_NAME},? (?:is|was) (?:there|live|on the line|at the scene)\b",
    rf"\bour\b.{{0,25}}{_JOURNALIST},? {_NAME},? (?:is (?:in|at|here|with|outside)|has been)\b",
    r"^(?:for )?more (?:now )?(?:on .{1,40})?from\b|\bget more from\b",
    rf"\bover (?:now )?to (?:you|our|{_NAME})",
    r"(?:请看|请听|来看|来听|连线).{0,20}(?:报道|记者)|(?:详细|详情).{0,6}请[看听]",
)
_COURTESY = _any_of(
    r"^(?:(?:and|well|so|all right|ok(?:ay)?|yes|yeah|(?:hi|hello|hey)(?: there)?"
    r"|right|that['’]s right|absolutely|sure"
    r"|you bet|indeed|good (?:morning|afternoon|evening|night)(?: to you)?|goodbye|welcome(?: back)?|everyone"
    rf"|thanks?(?: you)?(?: (?:very|so) much)?)\b\W*)+(?:{_NAME}\W*)?$",
    rf"^(?:{_NAME}, )?(?:many )?thank(?:s| you)\b(?! to\b).{{0,40}}$|\b(?:back to you|thanks?(?: you)?)\W*$",
    rf"^(?:and )?(?:I['’]m|I am) {_NAME}(?:,? (?:in|with|at|and) .{{1,40}})?\W*$",
    r"^(?:this is|you['’]re (?:listening to|watching))\b.{0,30}\b(?:news|newsroom|radio)\b"
    r"(?:.{0,25}|,? (?:and )?I['’]m .{1,30})$",
    rf"^(?:(?:for )?{_NAME}, ){{1,3}}(?:(?:I['’]m|in|at) )?(?:the )?{_NAME}\W*$",
    rf"^(?:for )?{_NAME},? I['’]m {_NAME}",
    rf"^(?:that (?:was|is)|that['’]s) .{{0,40}}{_NAME},? reporting\b|^{_NAME},? reporting\b.{{0,40}}$",
    rf"^(?:and )?{_NAME}, good (?:morning|afternoon|evening|to see you)\b.{{0,12}}$",
    r"^(?:stay with us|we['’]ll be (?:right )?back|coming up|still (?:ahead|to come))\b",
    r"^(?:各位观众|观众朋友|听众朋友)?.{0,3}(?:晚上好|早上好|大家好|再见)\W*$|^(?:好的)?\W*谢谢.{0,8}$|记者.{2,12}报道\W*$",
)
_NAME_TAG = re.compile(rf"(?:[^,]+, )?{_NAME}(?:,? (?:of|in|at|from|there|reporting|speaking|with)\b[^,]*|, [^,]*)?\W*")
# A longer sentence carries news of its own, even if it also names a reporter.
_LONGEST_HAND_OFF, _LONGEST_COURTESY = 170, 90
_LONGEST_PREAMBLE = _LONGEST_NAME_TAG = 80
# The fewest words that tell something.
_NEWS_WORDS = 8
# A hand-off may be followed by a question and the reporter's name.
_HAND_OFF_SENTENCES = 3


def news_in(sentences: Sequence[str], before: str, after: str, *, journalist: bool) -> range:
    """The sentences of a turn that tell news. `before` and `after` name the speakers on either side, if known."""
    first, stop = 0, len(sentences)
    while first < stop and is_courtesy(sentences[first]):
        first += 1
    if journalist and first < stop:
        # As in "Ray Dunnock, of the seafarers' union."
        opening = sentences[first].removeprefix("That was ").removeprefix("That's ")
        if len(opening) <= _LONGEST_NAME_TAG and _names(opening, before) and _NAME_TAG.fullmatch(opening):
            first += 1
        # What follows a hand-off is addressed to the reporter, unless the turn itself opens with one.
        tail = range(max(first, stop - _HAND_OFF_SENTENCES), stop)
        stop = next((n for n in tail if is_hand_off(sentences[n]) and (n > first or n == stop - 1)), stop)
        # A turn's only sentence is likelier to be news about the next speaker, unless it is short.
        may_hand_off = stop > first + 1 or len(sentences[-1]) <= _LONGEST_NAME_TAG
        if stop == len(sentences) > first and may_hand_off and _names(sentences[-1], after):
            stop -= 1
    while first < stop and (is_courtesy(sentences[stop - 1]) or (journalist and is_question(sentences[stop - 1]))):
        stop -= 1
    return range(first, stop)


@lru_cache(maxsize=8192)
def is_hand_off(sentence: str) -> bool:
    """Whether it promises another speaker, as "Here's our correspondent" does."""
    # Sentences that were spoken without a pause come as one, and then the news in the first must not be lost.
    first = next(iter(split_sentences(sentence)), "")
    promise = _HAND_OFF.search(first) if len(first) <= _LONGEST_HAND_OFF else None
    if promise is None or promise.start() > _LONGEST_PREAMBLE:
        return False
    # A recogniser hears a rushed hand-off as part of the sentence before: "…in court today, here's our reporter".
    preamble = first[: promise.start()].split()
    return len(preamble) < _NEWS_WORDS or not preamble[-1].endswith(",") or not promise[0].startswith(("here", "let"))


def _names(sentence: str, speaker: str) -> bool:
    """Whether the sentence has the speaker's surname. Labels such as S1 and "reporter 2" are no names."""
    words = speaker.split()
    return len(words) > 1 and words[-1].istitle() and re.search(rf"\b{re.escape(words[-1])}\b", sentence) is not None


@lru_cache(maxsize=8192)
def is_courtesy(sentence: str) -> bool:
    """Whether it is a greeting, thanks, a sign-off or the station's name."""
    parts = split_sentences(sentence)
    return bool(parts) and all(len(part) <= _LONGEST_COURTESY and _COURTESY.search(part) for part in parts)
