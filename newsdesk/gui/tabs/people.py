"""People: who speaks in the project and where, with a sample of each, and names that hold in every broadcast."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from newsdesk.audio.render.clips import Clip
from newsdesk.core.broadcast import Turn
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.progress import silent
from newsdesk.core.span import Span, clock
from newsdesk.core.variables import folded
from newsdesk.gui.kit.listing import Listing
from newsdesk.gui.kit.widgets import STRETCH, ShortenedLabel, column, frame, label, named, row, splitter
from newsdesk.gui.state.project_edit import ProjectEdit
from newsdesk.gui.state.session import Session
from newsdesk.gui.state.tab import Tab
from newsdesk.gui.tabs.annotate.prompt import Answer, Prompt
from newsdesk.jobs.people_jobs import Survey
from newsdesk.text.english import plural
from newsdesk.workflows.people.appearances import Appearance
from newsdesk.workflows.people.people import Person
from newsdesk.workflows.people.renaming import declining, naming

_UNNAMED = "Unnamed voice"
_PEOPLE_COLUMNS = {"Name": 160, "Usual role": 88, "Broadcasts": 88, "Heard": 68, "To check": 0}
_APPEARANCE_COLUMNS = {"Broadcast": 200, "Speaker": 160, "Role": 92, "Heard": 0}
_NOBODY = "Nobody has a name yet. Name a speaker with R in Annotate, and their voice is known in the other broadcasts."


class PeopleView(QWidget):
    """Keys act on the current person or, from the list of their appearances, on the current one of those."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, actions = session, session.actions
        self._everybody: Sequence[Person] = ()
        self._followed = ""
        self._answered: Callable[[str], None] = silent
        self._is_in_appearances = False
        self.people = Listing("People", _PEOPLE_COLUMNS, _person_cells)
        self.appearances = Listing("Appearances", _APPEARANCE_COLUMNS, self._appearance_cells)
        self.filter = named(QLineEdit(placeholderText="Find a name", clearButtonEnabled=True), "Name to find")
        self.count = ShortenedLabel("Finding the people…", "muted")
        self.heading, self.prompt = ShortenedLabel(look="heading"), Prompt()
        self.heading.setFixedHeight(self.filter.sizeHint().height())
        self._words = named(label(wrap=True), "The words of the sample")
        self._words.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._words.setFixedHeight(3 * self.fontMetrics().lineSpacing())
        slots = {
            "people.replay": self.play,
            "people.rename": self._ask_name,
            "people.confirm": self._confirm,
            "people.decline": self._decline,
            "people.open": self._open_in_annotate,
        }
        actions.bind(slots)
        actions.bind({"people.list": self.people.setFocus, "people.appearances": self.appearances.setFocus})
        actions.bind({"people.find": self.filter.setFocus})
        self.buttons = {name: actions.button(name, name, picture="play" * (name == "people.replay")) for name in slots}
        left = frame(column(self.filter, self.people, spacing=6))
        card = frame(column(self._words, margins=(12, 8, 12, 8)), "card")
        right = frame(column(self.heading, self.appearances, card, spacing=6, grow=self.appearances))
        lists = splitter(left, right, (600, 540))
        self.setLayout(
            column(self.prompt, lists, row(STRETCH, *self.buttons.values()), self.count, spacing=6, grow=lists)
        )
        self.setFocusProxy(self.people)

        self.filter.textChanged.connect(self._list)
        self.filter.returnPressed.connect(self.people.setFocus)
        self.people.row_changed.connect(self._show_person)
        self.appearances.row_changed.connect(self._show_current)
        self.prompt.answered.connect(self._answer)
        self.prompt.toggled.connect(self._return_focus)
        for listing in (self.people, self.appearances):
            listing.row_chosen.connect(self.play)
            listing.installEventFilter(self)
        self.people.doubleClicked.connect(self._ask_name)
        self.appearances.doubleClicked.connect(self._open_in_annotate)
        actions.keys_changed.connect(self._show_current)
        session.surveyed.connect(self._show_survey)
        session.leaving.connect(self.prompt.leave)
        self._show_person()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusIn:
            self._is_in_appearances = watched is self.appearances
            self._show_current()
        return False

    def toggle_play(self) -> None:
        if self._session.playback.playing:
            self._session.playback.pause()
        else:
            self.play()

    def play(self) -> None:
        """Without opening the broadcast, which would start its jobs."""
        if not (sample := self.appearances.item):
            return
        playback = self._session.playback
        try:
            sound = self._session.project.found(sample.broadcast).sound
        except NewsdeskError as error:
            self._session.failed.emit(error)
            return
        if sound and sound.path.is_file():
            playback.play_clips([Clip.of(sound, sample.start, sample.end)], owner=Tab.PEOPLE)
        else:
            playback.stop()
            self._session.said.emit(f"{sample.broadcast} has no recording to play")

    @property
    def _chosen(self) -> list[Appearance]:
        """What the keys act on."""
        if self._is_in_appearances:
            return [self.appearances.item] if self.appearances.item else []
        return list(self.appearances.items)

    @property
    def _in_doubt(self) -> list[Appearance]:
        return [each for each in self._chosen if not each.name]

    def _show_survey(self, survey: Survey) -> None:
        if survey.people is None:
            return
        self._everybody = survey.people
        voices = len(survey.people) - len(survey.names)
        counts = ["1 person" if len(survey.names) == 1 else f"{len(survey.names):,} people"]
        counts += [f"{plural(voices, 'recurring voice')} to name"] if voices else []
        counts += [f"{plural(survey.unheard, 'speaker')} not yet listened to"] if survey.unheard else []
        self.count.setText(" · ".join(counts) if survey.people or survey.unheard else _NOBODY)
        self._list()

    def _list(self) -> None:
        """Stays on the current person, under their new name if they have one, and else on the current row."""
        typed, current, place = folded(self.filter.text()), self.people.item, self.appearances.row
        people = [each for each in self._everybody if not typed or typed in folded(each.name or _UNNAMED)]
        rows = {_identity(each): number for number, each in enumerate(people)}
        wanted = rows.get(current and _identity(current), rows.get(self._followed, max(0, self.people.row)))
        self.people.show_items(people, wanted)
        self._show_person()
        if self._is_in_appearances:
            self.appearances.go(max(0, min(place, len(self.appearances.items) - 1)))

    def _show_person(self) -> None:
        person = self.people.item
        shown = [*person.suggested, *person.appearances] if person else []
        # Their own voice is the sample, and not one that may be theirs.
        best = max(person.appearances, key=lambda each: (bool(each.audio), each.seconds)) if person else None
        self.appearances.show_items(shown, shown.index(best) if best else -1)
        self.heading.setText(person.name or f"{_UNNAMED}, heard in {_broadcasts(person)} broadcasts" if person else "")
        self._show_current()

    def _show_current(self) -> None:
        person, doubts, alone = self.people.item, len(self._in_doubt), self._is_in_appearances
        sample = self.appearances.item
        self._words.setText(f"{clock(sample.start)}   {sample.words or 'No words'}" if sample else "")
        has_name = bool(person and person.name)
        texts = {
            "people.replay": "Play a sample",
            "people.rename": "Rename this one…" if alone else "Rename or merge…" if has_name else "Name…",
            "people.confirm": has_name and doubts and ("Confirm this one" if alone else f"Confirm {doubts:,}"),
            "people.decline": doubts and ("Somebody else" if alone else "Decline" if has_name else "Leave unnamed"),
            "people.open": "Open in Annotate",
        }
        for name, button in self.buttons.items():
            key = self._session.actions.key_text(name)
            button.setVisible(bool(person and texts[name]))
            button.set_text(f"{texts[name]} ({key})" if key else str(texts[name]))

    def _appearance_cells(self, each: Appearance) -> tuple[str, ...]:
        is_suggested = not each.name and self.people.item and self.people.item.name
        speaker = f"{each.speaker}, suggested" if is_suggested else each.speaker
        return each.broadcast, speaker, (each.role or "").capitalize(), clock(each.seconds)

    def _ask_name(self) -> None:
        if not ((person := self.people.item) and (chosen := self._chosen)):
            return
        if self._is_in_appearances:
            title, old, help_text = "This speaker's name", "", f"Enter renames them in {chosen[0].broadcast} alone"
        else:
            chosen, old = person.appearances, person.name
            title, help_text = "Name", f"Enter names them in {plural(_broadcasts(person), 'broadcast')}"
        others = [name for name in self._session.people_names if name != old]
        self._answered = partial(self._rename, chosen, old, others)
        help_text += " · Another person's name merges the two" if old else ""
        self.prompt.ask(Turn(0, 0), title, help_text, old, [person.double, *others])

    def _answer(self, _: Turn, answer: Answer) -> None:
        # Half a name must not go into every broadcast.
        if answer.unfinished:
            self._session.said.emit(f"Nobody was named “{answer.text}”, which takes Enter")
        elif answer.text:
            self._answered(answer.text)

    def _return_focus(self) -> None:
        if not self.prompt.turn and self.window().focusWidget() is self.prompt.field:
            (self.appearances if self._is_in_appearances else self.people).setFocus()

    def _rename(self, appearances: Sequence[Appearance], old: str, others: Sequence[str], typed: str) -> None:
        known = next((name for name in others if folded(name) == folded(typed)), None)
        name = known or typed
        self._followed = name if old else ""
        did = f"Named {name}" if not old else f"Merged {old} into {name}" if known else f"Renamed {old} to {name}"
        try:
            if edits := naming(appearances, name):
                ProjectEdit(self._session, f"naming {name}").apply(edits, did)
        except NewsdeskError as error:
            self._session.said.emit(str(error))

    def _confirm(self) -> None:
        if (person := self.people.item) and person.name and self._in_doubt:
            self._rename(self._in_doubt, "", [], person.name)

    def _decline(self) -> None:
        if (person := self.people.item) and self._in_doubt:
            is_voice = not (person.name or self._is_in_appearances)
            did = "Left the voice unnamed" if is_voice else "Declined the suggestion"
            ProjectEdit(self._session, "declining a name").apply(declining(self._in_doubt, naming=is_voice), did)

    def _open_in_annotate(self) -> None:
        session, sample = self._session, self.appearances.item
        if sample and session.open(sample.broadcast) and session.editor:
            session.playback.stop()
            session.select(session.editor.index.counterpart(sample.turn, Span(sample.start, sample.end)) or 0)
            session.show_tab(Tab.ANNOTATE)


def _identity(person: Person) -> object:
    return person.name or (person.appearances[0].broadcast, person.appearances[0].speaker)


def _broadcasts(person: Person) -> int:
    return len({each.broadcast for each in person.appearances})


def _person_cells(person: Person) -> tuple[str, ...]:
    checks = [] if person.name else ["Who is this?"]
    checks += [f"{len(person.suggested):,} suggested"] if person.suggested else []
    checks += [f"Sounds like {person.double}"] if person.double else []
    heard = clock(sum(each.seconds for each in person.appearances))
    role = (person.role or "").capitalize()
    return person.name or _UNNAMED, role, f"{_broadcasts(person):,}", heard, " · ".join(checks)
