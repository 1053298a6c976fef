"""The current disagreement in full, with a button for each answer."""

from PySide6.QtWidgets import QFrame

from newsdesk.core.broadcast import Label
from newsdesk.core.span import clock
from newsdesk.core.variables import Unit
from newsdesk.gui.actions.registry import Actions
from newsdesk.gui.actions.table import SETTLE_ACTIONS
from newsdesk.gui.kit.widgets import ShortenedLabel, column, frame, label, row, set_look, tooltip
from newsdesk.project.team.adjudication import Disagreement, EditClash, TurnClash
from newsdesk.text.english import capitalised, plural
from newsdesk.workflows.teams import heading

_MOST_CHARACTERS = 330
# Either side of where two versions of a turn differ.
_CONTEXT_CHARACTERS = 16


class Card(QFrame):
    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._actions = actions
        self.question, self.words = ShortenedLabel(look="heading"), label(look="muted", wrap=True)
        self._buttons = [actions.button(name, "Agree") for name in SETTLE_ACTIONS]
        self.answers = [label(wrap=True) for _ in SETTLE_ACTIONS]
        self._lines = [frame(row(*parts, grow=parts[1])) for parts in zip(self._buttons, self.answers, strict=True)]
        self._other = actions.button("team.other", "Another answer…")
        top = row(
            self.question, self._other, actions.button("team.replay", "Replay", picture="play"), grow=self.question
        )
        self.setLayout(column(top, self.words, *self._lines, spacing=4, margins=(14, 8, 14, 10)))
        self.setProperty("look", "card")
        self.setAccessibleName("This disagreement")

    def show_disagreement(self, item: Disagreement | None) -> None:
        self.setVisible(item is not None)
        if item is None:
            return
        self.question.setText(_question(item))
        self.words.setText(_shortened(words(item)))
        self._other.setVisible(item.is_open_ended)
        self._other.set_text(f"Another answer… ({self._actions.key_text('team.other')})")
        answers = list(sides(item).items())
        for number, line in enumerate(self._lines):
            line.setVisible(number < len(answers))
        for (answer, wording), name, button, text in zip(
            answers, SETTLE_ACTIONS, self._buttons, self.answers, strict=False
        ):
            button.set_text(f"Agree ({self._actions.key_text(name)})")
            button.setMinimumWidth(button.fontMetrics().horizontalAdvance("Agree (0)") + 30)
            value = item.variable.values.get(answer)
            full = f"{wording} – {value.description}" if value and value.description else wording
            text.setText(_shortened(full))
            text.setToolTip(tooltip(full))
            set_look(text, "good" if answer == item.agreed else "")


def sides(item: Disagreement) -> dict[Label, str]:
    """Each answer, worded with who gave it."""
    given = item.answers
    names = {answer: ", ".join(who for who in given if given[who] == answer) for answer in given.values()}
    wordings = [item.variable.wording(answer) for answer in names]
    wordings = _differences(wordings) if isinstance(item, TurnClash) else wordings
    return {answer: f"{who}: {wording}" for (answer, who), wording in zip(names.items(), wordings, strict=True)}


def words(item: Disagreement) -> str:
    if isinstance(item, EditClash):
        return "; ".join(item.conflicts)
    return " ".join(turn.text for turn in item.turns[:4] if turn.text)


def _question(item: Disagreement) -> str:
    turn, unit = item.turn, item.variable.unit
    subject = turn.speaker or "an unnamed speaker"
    if unit is Unit.STORY:
        subject = f"“{turn.topic}”" if turn.topic and not item.variable.is_title else f"from {clock(turn.start)}"
    elif unit is Unit.BROADCAST:
        subject = item.broadcast
    length = f"{plural(len(item.turns), 'turn')}, {clock(sum(each.duration for each in item.turns))}"
    name = heading(item.variable)
    return f"{capitalised(name)} · {subject} · {length}"


def _differences(texts: list[str]) -> list[str]:
    """Without the long opening and close that they share."""
    if len(texts) < 2:
        return texts
    shared = _shared_opening(texts), _shared_opening([text[::-1] for text in texts])
    opening, close = (max(0, length - _CONTEXT_CHARACTERS) for length in shared)
    close = min(close, max(0, min(map(len, texts)) - opening - 2 * _CONTEXT_CHARACTERS))
    return ["…" * bool(opening) + text[opening : len(text) - close] + "…" * bool(close) for text in texts]


def _shared_opening(texts: list[str]) -> int:
    differing = (at for at, letters in enumerate(zip(*texts, strict=False)) if len(set(letters)) > 1)
    return next(differing, min(map(len, texts)))


def _shortened(text: str) -> str:
    return f"{text[:_MOST_CHARACTERS]}…" if len(text) > _MOST_CHARACTERS else text
