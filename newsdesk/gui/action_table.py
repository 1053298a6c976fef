"""The table of actions, which drives the menus, the keys and their help. Views only bind slots to its names."""

from collections.abc import Iterator
from typing import NamedTuple

from newsdesk.core.broadcast import Label
from newsdesk.core.variables import VARIABLES, Unit, Variable
from newsdesk.gui.tab import Tab


class Spec(NamedTuple):
    # Stored with remapped keys, so it never changes.
    name: str
    title: str
    key: str = ""
    # The menu, and after a slash the group within it, as in "Turn/roles".
    menu: str = ""
    # The tab on which it works; empty for all.
    tab: str = ""
    checkable: bool = False
    # Whether holding the key down repeats it.
    repeats: bool = False


def label_action(variable: Variable, value: Label, *, alone: bool = False) -> str:
    """The action that sets that value, or toggles a flag. `alone` spares the speaker's other turns."""
    return variable.name if variable.is_flag else f"{variable.name}.{value}{'.alone' * alone}"


def _label_specs() -> Iterator[Spec]:
    """A flag is toggled by its initial. The values of the other closed variables take the digits, while they last."""
    digits = iter("123456789")
    taken = {spec.key for spec in (*_ACCEPT, *_ANNOTATE)}
    for variable in VARIABLES.values():
        menu, noun = f"Label/{variable.name}", variable.noun
        if variable.is_flag:
            initial = noun[0].upper()
            yield Spec(label_action(variable, True), noun.capitalize(), "" if initial in taken else initial, menu)
            taken.add(initial)
            continue
        for value, wording in variable.values.items():
            digit, title = next(digits, ""), f"{variable.unit.value.capitalize()}'s {noun}: {wording}"
            yield Spec(label_action(variable, value), title, digit, menu)
            if variable.unit is Unit.SPEAKER:
                name = label_action(variable, value, alone=True)
                yield Spec(name, f"This turn alone: {wording}", digit and f"Shift+{digit}", f"{menu} alone")


_EVERYWHERE = (
    Spec("add", "Add recordings or transcripts…", "Ctrl+O", "File/add"),
    Spec("add.folder", "Add a folder…", "", "File/add"),
    Spec("project.new", "New project…", "Ctrl+N", "File/project"),
    Spec("project.open", "Open project…", "Ctrl+Shift+O", "File/project"),
    Spec("project.close", "Close project", "Ctrl+W", "File/project"),
    Spec("export", "Export the labels…", "Ctrl+E", "File/export"),
    Spec("relink", "Link a recording to this broadcast…", "", "File/broadcast"),
    Spec("remove", "Remove this broadcast…", "", "File/broadcast"),
    Spec("annotator", "Change annotator…", "", "File/team"),
    Spec("project.merge", "Merge a copy of this project…", "", "File/team"),
    Spec("adopt", "Make my turns the team's…", "", "File/team"),
    Spec("quit", "Quit", "Ctrl+Q", "File/quit"),
    Spec("undo", "Undo", "Ctrl+Z", "Edit/undo", repeats=True),
    Spec("redo", "Redo", "Ctrl+Shift+Z", "Edit/undo", repeats=True),
    Spec("find", "Search the project", "Ctrl+F", "Edit/find"),
    Spec("settings", "Settings…", "Ctrl+,", "Edit/settings"),
    Spec("play", "Play or pause", "Space", "Go/play"),
    Spec("slower", "Slower", "[", "Go/speed"),
    Spec("faster", "Faster", "]", "Go/speed"),
    Spec("broadcast.previous", "Previous broadcast", "Ctrl+PgUp", "Go/broadcast"),
    Spec("broadcast.next", "Next broadcast", "Ctrl+PgDown", "Go/broadcast"),
    Spec("train", "Train now", "Ctrl+T", "Model/train"),
    Spec("analyze", "Analyze this recording again…", "", "Model/train"),
    Spec("cancel", "Cancel the background job", "Ctrl+.", "Model/train"),
    *(Spec(f"tab.{tab}", tab.title(), f"Ctrl+{n}", "View/tabs") for n, tab in enumerate(Tab, 1)),
    Spec("blind", "Blind mode", "Ctrl+B", "View/blind", checkable=True),
    Spec("sidebar", "List of broadcasts", "F9", "View/blind", checkable=True),
    Spec("focus.next", "Move to the next control", "F6", "View/focus"),
    Spec("focus.main", "Back to the list; dismiss messages", "Esc", "View/focus"),
    Spec("help", "Show the keys", "?", "Help/keys"),
    Spec("remap", "Change the keys…", "", "Help/keys"),
)

_ACCEPT = (
    Spec("accept", "Accept this turn and go on", "Return", "Label/accept"),
    Spec("accept.story", "Accept this story and go on", "A", "Label/accept"),
    Spec("accept.confident", "Accept all confident suggestions", "Shift+A", "Label/accept"),
)

_ANNOTATE = (
    Spec("topic", "A story starts here…", "T", "Label/topic"),
    Spec("topic.none", "No story from here", "Shift+T", "Label/topic"),
    Spec("topic.continue", "Join this story to the one before", "J", "Label/topic"),
    Spec("topic.rename", "Rename this story…", "Ctrl+R", "Label/topic"),
    Spec("flag", "Flag with a note…", "F", "Label/other"),
    Spec("clear", "Clear this turn's labels", "Backspace", "Label/other"),
    Spec("replay", "Replay this turn", "Tab", "Go/play"),
    Spec("back", "Back two seconds", "Left", "Go/play", repeats=True),
    Spec("forward", "Forward two seconds", "Right", "Go/play", repeats=True),
    Spec("skim", "Skim openings and closes", "K", "Go/play", checkable=True),
    Spec("turn.previous", "Previous turn", "Up", "Go/turns", repeats=True),
    Spec("turn.next", "Next turn", "Down", "Go/turns", repeats=True),
    Spec("turn.doubt", "Next turn in doubt", "N", "Go/turns"),
    Spec("turn.flagged", "Next flagged turn", "Shift+F", "Go/turns"),
    Spec("story.previous", "Previous story", "PgUp", "Go/turns", repeats=True),
    Spec("story.next", "Next story", "PgDown", "Go/turns", repeats=True),
    Spec("turn.first", "First turn", "Home", "Go/turns"),
    Spec("turn.last", "Last turn", "End", "Go/turns"),
    Spec("split", "Split at the playhead", "X", "Turn/shape"),
    Spec("merge", "Merge with the next turn", "M", "Turn/shape"),
    Spec("edge.start", "Start at the playhead", ",", "Turn/shape"),
    Spec("edge.end", "End at the playhead", ".", "Turn/shape"),
    Spec("speaker", "Rename or reassign the speaker…", "R", "Turn/words"),
    Spec("words", "Edit the words", "E", "Turn/words"),
    Spec("offer", "Take the suggested split or name", "Y", "Turn/words"),
    Spec("turn.add", "Add a turn at the playhead", "I", "Turn/count"),
    Spec("turn.delete", "Delete this turn", "Del", "Turn/count"),
    Spec("zoom.out", "Zoom out", "-", "View/zoom", repeats=True),
    # "+" does the same. It is not the key shown because Czech and Swiss layouts have it on the key of a role.
    Spec("zoom.in", "Zoom in", "=", "View/zoom", repeats=True),
    Spec("zoom.whole", "Show the whole broadcast", "0", "View/zoom"),
)

_LISTEN = (
    Spec("listen.play_cut", "Play from this cut", "Return", "Listen/play"),
    Spec("listen.previous_story", "Previous story", "Left", "Listen/play"),
    Spec("listen.next_story", "Next story", "Right", "Listen/play"),
    Spec("listen.full_story", "Hear the full story, or go back", "F", "Listen/play"),
    Spec("listen.annotate", "Show this cut in Annotate", "A", "Listen/play"),
    Spec("listen.model", "The model's summary", "1", "Listen/choose"),
    Spec("listen.marked", "The marked summary", "2", "Listen/choose"),
    Spec("listen.soundbites", "All soundbites", "3", "Listen/choose"),
    Spec("listen.shorter", "Shorter summary", "-", "Listen/choose"),
    Spec("listen.longer", "Longer summary", "=", "Listen/choose"),
    Spec("listen.type_length", "Type a length", "L", "Listen/choose"),
    Spec("listen.digest", "Digest of several broadcasts…", "D", "Listen/choose"),
    Spec("listen.pin", "Pin or unpin this cut", "P", "Listen/edit"),
    Spec("listen.drop", "Drop this cut", "Del", "Listen/edit"),
    Spec("listen.start_earlier", "Start a sentence earlier", "<", "Listen/trim"),
    Spec("listen.start_later", "Start a sentence later", ">", "Listen/trim"),
    Spec("listen.end_earlier", "End a sentence earlier", ",", "Listen/trim"),
    Spec("listen.end_later", "End a sentence later", ".", "Listen/trim"),
    Spec("listen.untrim", "Reset this cut's trim", "U", "Listen/trim"),
    Spec("listen.cut_up", "Move this cut up", "Ctrl+Up", "Listen/order"),
    Spec("listen.cut_down", "Move this cut down", "Ctrl+Down", "Listen/order"),
    Spec("listen.story_up", "Move this story up", "Ctrl+Shift+Up", "Listen/order"),
    Spec("listen.story_down", "Move this story down", "Ctrl+Shift+Down", "Listen/order"),
    Spec("listen.reset", "Discard all edits to this summary", "", "Listen/order"),
    Spec("listen.save_sound", "Save sound…", "Ctrl+S", "Listen/save"),
    Spec("listen.save_page", "Save web page with player and script…", "", "Listen/save"),
    Spec("listen.save_script", "Save script…", "", "Listen/save"),
    Spec("listen.save_cues", "Save cue sheet…", "", "Listen/save"),
    Spec("listen.save_labels", "Save Audacity labels…", "", "Listen/save"),
    Spec("listen.save_clips", "Save soundbites as clips…", "", "Listen/save"),
)

_REVIEW = (
    Spec("review.next", "Play the next error", "N", "Review/go"),
    Spec("review.previous", "Play the error before", "P", "Review/go"),
    Spec("review.replay", "Play this error again", "Tab", "Review/go"),
    Spec("review.annotate", "Show it in Annotate", "A", "Review/go"),
    Spec("review.model_wrong", "Model wrong", "W", "Review/verdict"),
    Spec("review.label_wrong", "Label wrong", "L", "Review/verdict"),
    Spec("review.equally_good", "Equally good", "E", "Review/verdict"),
    Spec("review.note", "Add a note to the verdict", "C", "Review/verdict"),
    Spec("review.page.errors", "Show errors", "1", "Review/pages"),
    Spec("review.page.pictures", "Show pictures", "2", "Review/pages"),
    Spec("review.page.runs", "Show runs", "3", "Review/pages"),
    Spec("review.page.experiments", "Show experiments", "4", "Review/pages"),
    Spec("review.filter", "Filter the errors", "F", "Review/pages"),
    Spec("review.evaluate", "Evaluate on today's labels", "F5", "Review/run"),
    Spec("review.method", "Choose how to evaluate…", "", "Review/run"),
    Spec("review.curve", "Measure the learning curve", "", "Review/run"),
    Spec("review.experiments", "Run the papers' experiments", "", "Review/run"),
    Spec("review.export", "Export a report…", "Ctrl+S", "Review/export"),
)

_SEARCH = (
    Spec("search.open", "Open this hit in Annotate", "Return", "Search/hits"),
    Spec("search.replay", "Replay this hit", "Tab", "Search/hits"),
    Spec("search.table", "Save the hits as a table…", "", "Search/hits"),
    Spec("search.clips", "Save the hits as clips…", "", "Search/hits"),
)

# One for each answer that annotators can give, which is as many as a variable has values.
SETTLE_ACTIONS = [f"team.settle.{n + 1}" for n in range(max(len(variable.values) for variable in VARIABLES.values()))]

_TEAM = (
    *(Spec(name, f"Agree on answer {n}", str(n), "Team/settle") for n, name in enumerate(SETTLE_ACTIONS, 1)),
    Spec("team.next", "Next unsettled disagreement", "N", "Team/go"),
    Spec("team.replay", "Replay it", "Tab", "Team/go"),
    Spec("team.open", "Open it in Annotate", "Return", "Team/go"),
)

_BY_TAB = {
    "": _EVERYWHERE,
    Tab.ANNOTATE: (*_ACCEPT, *_label_specs(), *_ANNOTATE),
    Tab.LISTEN: _LISTEN,
    Tab.REVIEW: _REVIEW,
    Tab.SEARCH: _SEARCH,
    Tab.TEAM: _TEAM,
}
SPECS = {spec.name: spec._replace(tab=tab) for tab, specs in _BY_TAB.items() for spec in specs}


def _menus(*titles: str) -> dict[str, dict[str, list[str]]]:
    menus: dict[str, dict[str, list[str]]] = {title: {} for title in titles}
    for name, spec in SPECS.items():
        title, group = spec.menu.split("/")
        menus[title].setdefault(group, []).append(name)
    return menus


# The names of each menu's actions, group by group.
MENUS = _menus("File", "Edit", "Go", "Label", "Turn", "Listen", "Review", "Search", "Team", "Model", "View", "Help")
