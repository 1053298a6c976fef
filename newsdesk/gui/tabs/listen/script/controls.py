"""The bar under the script, and the menu of a right click. Both offer what suits the selection."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QWidget

from newsdesk.gui.actions.menus import fill_menu
from newsdesk.gui.actions.registry import Actions
from newsdesk.gui.kit.widgets import ShortenedLabel, row
from newsdesk.gui.tabs.listen.script.transcript import Transcript
from newsdesk.gui.tabs.listen.script.word_list import WordList
from newsdesk.text.english import plural

_BUTTONS = {
    "add_words": "Add to the summary",
    "strike": "Strike",
    "keep_only": "Keep only",
    "correct": "Correct",
    "words.play": "Play",
    "words.save": "Save clip…",
}
_CLIP, _RETYPE = ["words.play", "words.save", "words.copy"], ["correct", "speaker", "title"]
_CUT = (
    ["play_cut", "full_story", "annotate"],
    ["pin", "drop"],
    ["start_earlier", "start_later", "end_earlier", "end_later", "untrim"],
    ["cut_up", "cut_down", "story_up", "story_down"],
)


class SelectionBar(QWidget):
    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._facts = ShortenedLabel(look="muted")
        self._buttons = {name: actions.button(f"listen.{name}", title) for name, title in _BUTTONS.items()}
        self._switch = actions.button("listen.transcript", "Transcript", picture="text")
        self.setLayout(row(*self._buttons.values(), 6, self._facts, self._switch, spacing=4, grow=self._facts))

    def show_selection(self, view: WordList) -> None:
        selection = view.selection
        hidden = ("strike", "keep_only") if isinstance(view, Transcript) else ("add_words",)
        for name, button in self._buttons.items():
            button.setVisible(bool(selection) and name not in hidden)
        self._buttons["strike"].set_text("Restore" if view.is_selection_struck else "Strike")
        if selection:
            pairs = [(view.paragraphs[number].words, words) for number, words in selection]
            seconds = sum(every[words[-1]].end - every[words[0]].start for every, words in pairs)
            self._facts.setText(f"{plural(sum(len(words) for _, words in pairs), 'word')}  ·  {seconds:.1f} s")
        elif self._switch.isChecked():
            self._facts.setText("Select words in the transcript to add them. Those in the summary are shaded.")
        else:
            self._facts.setText("Select words to strike them, keep only them, correct them or save them as a clip.")


def show_menu(actions: Actions, view: WordList, point: QPoint) -> None:
    def fill(menu: QMenu, *groups: list[str]) -> None:
        fill_menu(menu, actions, [[f"listen.{name}" for name in names] for names in groups])

    menu = QMenu(view)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if isinstance(view, Transcript):
        fill(menu, *([["add_words", "strike", "restore"], _CLIP] if view.selection else []), _RETYPE)
        fill(menu, ["play_cut", "find"])
    elif view.selection:
        fill(menu, ["strike", "restore", "keep_only"], _CLIP, _RETYPE)
        fill(menu.addMenu("This cut"), *_CUT)
    else:
        fill(menu, *_CUT, _RETYPE[1:])
    fill(menu, ["transcript"])
    fill_menu(menu, actions, [["undo", "redo"]])
    menu.popup(point)
