"""A case as rich text: the two sides, the reasons with their weights, and the words with those that counted marked."""

from collections.abc import Iterable, Iterator
from html import escape
from typing import NamedTuple

from newsdesk.core.broadcast import Kind
from newsdesk.core.suggestion import Reason
from newsdesk.core.verdict import Heard
from newsdesk.evaluation.errors.cases import Case
from newsdesk.evaluation.errors.context import Excerpt, context_of, spoken_in
from newsdesk.evaluation.errors.occlusion import Explanation, WordWeight
from newsdesk.evaluation.scoring.held_out import row_at
from newsdesk.gui.kit.theme import theme, tint
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.summary.summary import opening_words
from newsdesk.text.english import capitalised

# The opacity of the lightest and of the weightiest words' marking, and the weight from which it is that.
_FAINT, _STRONG, _HEAVY = 0.14, 0.4, 1.0
_WORDS_LISTED, _LISTED_CHARACTERS = 2, 20


class _Marking(NamedTuple):
    excerpt: Excerpt
    style: str
    tip: str = ""


def sides(case: Case, explanation: Explanation | None) -> str:
    """`explanation` is None while it is awaited."""
    titled = f" to “{case.title}”" if case.title and case.predicted else ""
    sure = "" if case.is_heard or not case.confidence else f", {case.confidence:.0%} sure"
    weighed = explanation.reasons if explanation and explanation.reasons is not None else case.reasons
    rows = {
        "Listener" if case.is_listeners else "Label": f"<b>{escape(case.says(case.label))}</b>",
        "Summary" if case.is_heard else "Model": f"<b>{escape(case.says(case.predicted) + titled)}</b>{sure}",
        "Why": "<br>".join(map(_reason, weighed)),
        "Words": _legend(case, explanation) if case.fold and case.text else "",
    }
    muted = f'style="color: {theme.colours.muted}; padding-right: 10px"'
    cells = (f"<tr><td {muted}>{name}</td><td>{value}</td></tr>" for name, value in rows.items() if value)
    return f'<table cellspacing="0" cellpadding="1">{"".join(cells)}</table>'


def passages(editor: AnnotationEditor, at: int, case: Case, words: Iterable[WordWeight]) -> str:
    """The turn in that row with its neighbours or, for a story that is left out, its marked turns."""
    turns, colours = editor.turns, theme.colours
    markings = list(_word_markings(editor, words))
    if case.kind == Heard.STORY:
        rows = (row for span in case.spans if (row := editor.index.nearest(span)) is not None)
        return "".join(_passage(editor, Excerpt(row, 0, len(turns[row].text)), True, []) for row in rows)
    if case.is_listeners:
        style = _background(colours.good if case.label else colours.error, _FAINT)
        markings = [_Marking(spoken_in(turns, at, span), style) for span in case.spans]
    before, own, after = (
        context_of(turns, row_at(turns, case.time), case.time) if case.is_boundary else context_of(turns, at)
    )
    question = f'<p style="margin: 10px 0 0; color: {colours.story}"><b>▸ Does the story change here?</b></p>'
    earlier, later = (_passage(editor, each, False, markings) if each else "" for each in (before, after))
    return earlier + question * case.is_boundary + _passage(editor, own, True, markings) + later


def _reason(reason: Reason) -> str:
    return escape(reason.text) + ("" if reason.weight is None else f"&nbsp; {_figure(reason.weight)}")


def _figure(weight: float) -> str:
    return f'<b style="color: {theme.colours.muted}">{weight:+.2f}</b>'.replace(">-", ">\N{MINUS SIGN}")


def _legend(case: Case, explanation: Explanation | None) -> str:
    if not (explanation and explanation.words):
        lack = capitalised(explanation.lack or "no phrase here sways it much") if explanation else "Weighing…"
        return f'<span style="color: {theme.colours.muted}">{escape(lack)}</span>'
    answers: dict[str, str] = {Kind.SUMMARY: "the summary", Kind.TOPIC: "a new story"}
    lines = []
    for sign, side in ((1, "for"), (-1, "against")):
        own = sorted((each for each in explanation.words if each.weight * sign > 0), key=lambda w: -abs(w.weight))
        listed = map(_listed, own[:_WORDS_LISTED])
        if own:
            lines.append(f"{side} {escape(answers.get(case.kind) or case.says(case.predicted))}: {', '.join(listed)}")
    return "<br>".join(lines)


def _listed(words: WordWeight) -> str:
    text = escape(opening_words(words.text, _LISTED_CHARACTERS))
    return f'<span style="{_word_style(words)}; white-space: nowrap">{text}</span>&nbsp;{_figure(words.weight)}'


def _word_markings(editor: AnnotationEditor, words: Iterable[WordWeight]) -> Iterator[_Marking]:
    """But for words that this annotator has changed."""
    for each in words:
        row, stop = editor.rows.get(each.turn), each.start + len(each.text)
        if row is not None and editor.turns[row].text[each.start : stop] == each.text:
            yield _Marking(Excerpt(row, each.start, stop), _word_style(each), f"{each.weight:+.2f}")


def _word_style(words: WordWeight) -> str:
    """Those against are underlined too, so that colour is not the only sign."""
    opacity = _FAINT + (_STRONG - _FAINT) * min(1, abs(words.weight) / _HEAVY)
    if words.weight > 0:
        return _background(theme.colours.star, opacity)
    return f"{_background(theme.colours.accent, opacity * 0.7)}; text-decoration: underline"


def _background(colour: str, opacity: float) -> str:
    shade = tint(colour, opacity)
    return f"color: {theme.colours.text}; background-color: {shade.name(shade.NameFormat.HexArgb)}"


def _passage(editor: AnnotationEditor, excerpt: Excerpt, is_own: bool, markings: list[_Marking]) -> str:
    turn, colours = editor.turns[excerpt.row], theme.colours
    labels = ((each, turn.label(kind)) for kind, each in editor.variables.items())
    about = " · ".join(each.wording(value) for each, value in labels if value is not None and value is not False)
    parts, done = ["…" * (excerpt.start > 0 and not is_own)], excerpt.start
    for (row, start, stop), style, tip in sorted(markings):
        if row == excerpt.row and done <= start and stop <= excerpt.stop:
            marked = f'<span style="{style}" title="{tip}">{escape(turn.text[start:stop])}</span>'
            parts += [escape(turn.text[done:start]), marked]
            done = stop
    parts += [escape(turn.text[done : excerpt.stop]), "…" * (excerpt.stop < len(turn.text) and not excerpt.start)]
    return (
        f'<p style="margin: 10px 0 0; color: {colours.text if is_own else colours.muted}">'
        f'<b style="color: {colours.role(turn.role if is_own else None)}">{escape(turn.speaker or "Speaker")}</b>'
        f'&nbsp; <span style="color: {colours.muted}">{escape(about)}</span><br>{"".join(parts)}</p>'
    )
