"""The table of actions, which drives the menus, the keys and their help. Views only bind slots to its names."""

from collections.abc import Iterator
from typing import NamedTuple

from newsdesk.core.broadcast import Label
from newsdesk.core.variables import VARIABLES, Unit, Variable
from newsdesk.gui.state.tab import Tab


class ActionSpec(NamedTuple):
    # Stored with remapped keys, so it never changes.
    name: str
    title: str
    key: str
    # The menu, and after a slash the group within it, as in "Turn/roles".
    menu: str
    # The tab on which it works; empty for all.
    tab: str = ""
    checkable: bool = False
    # Whether holding the key down repeats it.
    repeats: bool = False


def label_action(variable: Variable, value: Label | None = None, *, alone: bool = False) -> str:
    """The action that sets that value, asks for one, or toggles a flag. `alone` spares the speaker's other turns."""
    if variable.name not in VARIABLES:
        # No variable's name has a comma.
        return f"code,{variable.name}" + ("" if value is None else f",{value}")
    if variable.is_flag or value is None:
        return variable.name
    return f"{variable.name}.{value}.alone" if alone else f"{variable.name}.{value}"


def _label_specs() -> Iterator[ActionSpec]:
    """A flag is toggled by its initial. The values of the other closed variables take the digits, while they last."""
    digits = iter("123456789")
    taken = {spec.key for spec in (*_ACCEPT, *_ANNOTATE)}
    for variable in VARIABLES.values():
        menu, noun = f"Label/{variable.name}", variable.noun
        if variable.is_flag:
            initial = noun[0].upper()
            yield ActionSpec(label_action(variable, True), noun.capitalize(), "" if initial in taken else initial, menu)
            taken.add(initial)
            continue
        for value in variable.values:
            wording = variable.wording(value)
            digit, title = next(digits, ""), f"{variable.unit.value.capitalize()}'s {noun}: {wording}"
            yield ActionSpec(label_action(variable, value), title, digit, menu)
            if variable.unit is Unit.SPEAKER:
                name = label_action(variable, value, alone=True)
                yield ActionSpec(name, f"This turn alone: {wording}", digit and f"Shift+{digit}", f"{menu} alone")


def _word_specs(tab: Tab) -> Iterator[ActionSpec]:
    """What works on selected words wherever they are shown."""
    for name, title, key in (("previous", "Previous word", "Ctrl+Left"), ("next", "Next word", "Ctrl+Right")):
        yield ActionSpec(f"{tab}.words.{name}", title, key, "Words/select", repeats=True)
    for name, way, key in (("previous", "back", "Shift+Left"), ("next", "on", "Shift+Right")):
        yield ActionSpec(f"{tab}.words.select_{name}", f"Select a word {way}", key, "Words/select", repeats=True)
    yield ActionSpec(f"{tab}.words.play", "Play the selected words", "Shift+Space", "Words/clip")
    yield ActionSpec(f"{tab}.words.save", "Save them as a clip…", "Ctrl+Shift+S", "Words/clip")
    yield ActionSpec(f"{tab}.words.copy", "Copy them", "Ctrl+C", "Words/clip")


_EVERYWHERE = (
    ActionSpec("add", "Add recordings or transcripts…", "Ctrl+O", "File/add"),
    ActionSpec("add.folder", "Add a folder…", "", "File/add"),
    ActionSpec("add.options", "Add with an encoding or offset…", "", "File/add"),
    ActionSpec("feeds", "Podcast feeds…", "Ctrl+U", "File/feeds"),
    ActionSpec("feeds.digest", "Fetch and play what is new", "Ctrl+G", "File/feeds"),
    ActionSpec("project.new", "New project…", "Ctrl+N", "File/project"),
    ActionSpec("project.open", "Open project…", "Ctrl+Shift+O", "File/project"),
    ActionSpec("project.close", "Close project", "Ctrl+W", "File/project"),
    ActionSpec("export", "Export the labels…", "Ctrl+E", "File/export"),
    ActionSpec("details", "Date and outlet…", "Ctrl+I", "File/broadcast"),
    ActionSpec("relink", "Link a recording to this broadcast…", "", "File/broadcast"),
    ActionSpec("track", "Choose the sound track…", "", "File/broadcast"),
    ActionSpec("remove", "Remove this broadcast…", "", "File/broadcast"),
    ActionSpec("annotator", "Change annotator…", "", "File/team"),
    ActionSpec("team.rules", "Rules for the team…", "", "File/team"),
    ActionSpec("project.merge", "Merge a copy of this project…", "", "File/team"),
    ActionSpec("adopt", "Make my turns the team's…", "", "File/team"),
    ActionSpec("quit", "Quit", "Ctrl+Q", "File/quit"),
    ActionSpec("undo", "Undo", "Ctrl+Z", "Edit/undo", repeats=True),
    ActionSpec("redo", "Redo", "Ctrl+Shift+Z", "Edit/undo", repeats=True),
    ActionSpec("find", "Search the project", "Ctrl+F", "Edit/find"),
    ActionSpec("codebook", "Codebook…", "Ctrl+K", "Edit/settings"),
    ActionSpec("settings", "Settings…", "Ctrl+,", "Edit/settings"),
    ActionSpec("play", "Play or pause", "Space", "Go/play"),
    ActionSpec("slower", "Slower", "[", "Go/speed"),
    ActionSpec("faster", "Faster", "]", "Go/speed"),
    ActionSpec("broadcast.previous", "Previous broadcast", "Ctrl+PgUp", "Go/broadcast"),
    ActionSpec("broadcast.next", "Next broadcast", "Ctrl+PgDown", "Go/broadcast"),
    ActionSpec("summary.previous", "Previous saved summary", "Ctrl+Shift+PgUp", "Go/summary"),
    ActionSpec("summary.next", "Next saved summary", "Ctrl+Shift+PgDown", "Go/summary"),
    ActionSpec("summary.digest", "Hear a digest of the selected broadcasts", "", "Go/summary"),
    ActionSpec("train", "Train now", "Ctrl+T", "Model/train"),
    ActionSpec("analyze", "Analyze this recording again…", "", "Model/analyze"),
    ActionSpec("analyze.selected", "Analyze the selected broadcasts", "", "Model/analyze"),
    ActionSpec("analyze.all", "Analyze all broadcasts", "", "Model/analyze"),
    ActionSpec("analyze.stop", "Stop analyzing", "", "Model/analyze"),
    ActionSpec("cancel", "Cancel the background job", "Ctrl+.", "Model/train"),
    *(ActionSpec(f"tab.{tab}", tab.title(), f"Ctrl+{n}", "View/tabs") for n, tab in enumerate(Tab, 1)),
    ActionSpec("blind", "Blind mode", "Ctrl+B", "View/blind", checkable=True),
    ActionSpec("sidebar", "List of broadcasts", "F9", "View/blind", checkable=True),
    ActionSpec("set_aside", "List only the broadcasts to double-code", "Ctrl+D", "View/blind", checkable=True),
    ActionSpec("picture", "Show the picture", "Ctrl+P", "View/picture", checkable=True),
    ActionSpec("picture.large", "Enlarge the picture", "Ctrl+Shift+P", "View/picture", checkable=True),
    ActionSpec("focus.next", "Move to the next control", "F6", "View/focus"),
    ActionSpec("focus.main", "Back to the list; dismiss messages", "Esc", "View/focus"),
    ActionSpec("help", "Show the keys", "?", "Help/keys"),
    ActionSpec("remap", "Change the keys…", "", "Help/keys"),
)

_ACCEPT = (
    ActionSpec("accept", "Accept this turn and go on", "Return", "Label/accept"),
    ActionSpec("accept.story", "Accept this story and go on", "A", "Label/accept"),
    ActionSpec("accept.confident", "Accept all confident suggestions", "Shift+A", "Label/accept"),
)

_ANNOTATE = (
    ActionSpec("topic", "A story starts here…", "T", "Label/topic"),
    ActionSpec("topic.none", "No story from here", "Shift+T", "Label/topic"),
    ActionSpec("topic.continue", "Join this story to the one before", "J", "Label/topic"),
    ActionSpec("topic.rename", "Rename this story…", "Ctrl+R", "Label/topic"),
    ActionSpec("team.stories", "Take the team's stories", "Ctrl+Shift+T", "Label/topic"),
    ActionSpec("flag", "Flag with a note…", "F", "Label/other"),
    ActionSpec("clear", "Clear this turn's labels", "Backspace", "Label/other"),
    ActionSpec("code", "Ask for each missing code…", "C", "Label/codes"),
    ActionSpec("replay", "Replay this turn", "Tab", "Go/play"),
    ActionSpec("back", "Back two seconds", "Left", "Go/play", repeats=True),
    ActionSpec("forward", "Forward two seconds", "Right", "Go/play", repeats=True),
    ActionSpec("skim", "Skim openings and closes", "K", "Go/play", checkable=True),
    ActionSpec("turn.previous", "Previous turn", "Up", "Go/turns", repeats=True),
    ActionSpec("turn.next", "Next turn", "Down", "Go/turns", repeats=True),
    ActionSpec("turn.doubt", "Next turn in doubt", "N", "Go/turns"),
    ActionSpec("word.doubt", "Next doubtful word", "W", "Go/turns"),
    ActionSpec("turn.flagged", "Next flagged turn", "Shift+F", "Go/turns"),
    ActionSpec("story.previous", "Previous story", "PgUp", "Go/turns", repeats=True),
    ActionSpec("story.next", "Next story", "PgDown", "Go/turns", repeats=True),
    ActionSpec("turn.first", "First turn", "Home", "Go/turns"),
    ActionSpec("turn.last", "Last turn", "End", "Go/turns"),
    ActionSpec("split", "Split at the playhead", "X", "Turn/shape"),
    ActionSpec("split.stories", "Split at every suggested story start", "Shift+X", "Turn/shape"),
    ActionSpec("merge", "Merge with the next turn", "M", "Turn/shape"),
    ActionSpec("edge.start", "Start at the playhead", ",", "Turn/shape"),
    ActionSpec("edge.end", "End at the playhead", ".", "Turn/shape"),
    ActionSpec("speaker", "Rename or reassign the speaker…", "R", "Turn/words"),
    ActionSpec("words", "Edit the words", "E", "Turn/words"),
    ActionSpec("offer", "Take the suggested split or name", "Y", "Turn/words"),
    ActionSpec("offer.names", "Take every suggested name", "Shift+Y", "Turn/words"),
    ActionSpec("turn.add", "Add a turn at the playhead", "I", "Turn/count"),
    ActionSpec("turn.delete", "Delete this turn", "Del", "Turn/count"),
    ActionSpec("colour", "Colour the timeline by the next variable", "V", "View/colour"),
    ActionSpec("zoom.out", "Zoom out", "-", "View/zoom", repeats=True),
    # "+" does the same. It is not the key shown because Czech and Swiss layouts have it on the key of a role.
    ActionSpec("zoom.in", "Zoom in", "=", "View/zoom", repeats=True),
    ActionSpec("zoom.whole", "Show the whole broadcast", "0", "View/zoom"),
)

_LISTEN = (
    ActionSpec("listen.play_cut", "Play from here", "Return", "Listen/play"),
    ActionSpec("listen.previous_story", "Previous story", "Left", "Listen/play"),
    ActionSpec("listen.next_story", "Next story", "Right", "Listen/play"),
    ActionSpec("listen.full_story", "Hear the full story, or go back", "F", "Listen/play"),
    ActionSpec("listen.annotate", "Show this cut in Annotate", "A", "Listen/play"),
    ActionSpec("listen.model", "The model's summary", "1", "Listen/choose"),
    ActionSpec("listen.marked", "The marked summary", "2", "Listen/choose"),
    ActionSpec("listen.soundbites", "All soundbites", "3", "Listen/choose"),
    ActionSpec("listen.shorter", "Shorter summary", "-", "Listen/choose"),
    ActionSpec("listen.longer", "Longer summary", "=", "Listen/choose"),
    ActionSpec("listen.type_length", "Type a length", "L", "Listen/choose"),
    ActionSpec("listen.digest", "Choose a digest's broadcasts…", "D", "Listen/keep"),
    ActionSpec("listen.name", "Name this summary…", "N", "Listen/keep"),
    ActionSpec("listen.lock", "Lock or unlock the running order", "K", "Listen/keep"),
    ActionSpec("listen.duplicate", "Duplicate this summary", "Ctrl+Shift+D", "Listen/keep"),
    ActionSpec("listen.delete", "Delete this summary", "Shift+Del", "Listen/keep"),
    ActionSpec("listen.own", "Back to the open broadcast's summary", "Q", "Listen/keep"),
    ActionSpec("listen.pin", "Pin or unpin this cut", "P", "Listen/edit"),
    ActionSpec("listen.drop", "Drop this cut", "Del", "Listen/edit"),
    ActionSpec("listen.bring_back", "Bring back what was pushed out", "B", "Listen/edit"),
    ActionSpec("listen.start_earlier", "Start a sentence earlier", "<", "Listen/trim"),
    ActionSpec("listen.start_later", "Start a sentence later", ">", "Listen/trim"),
    ActionSpec("listen.end_earlier", "End a sentence earlier", ",", "Listen/trim"),
    ActionSpec("listen.end_later", "End a sentence later", ".", "Listen/trim"),
    ActionSpec("listen.untrim", "Reset this cut's trim", "U", "Listen/trim"),
    ActionSpec("listen.cut_up", "Move this cut up", "Ctrl+Up", "Listen/order"),
    ActionSpec("listen.cut_down", "Move this cut down", "Ctrl+Down", "Listen/order"),
    ActionSpec("listen.story_up", "Move this story up", "Ctrl+Shift+Up", "Listen/order"),
    ActionSpec("listen.story_down", "Move this story down", "Ctrl+Shift+Down", "Listen/order"),
    ActionSpec("listen.reset", "Discard all edits to this summary", "", "Listen/order"),
    ActionSpec("listen.save_sound", "Save sound…", "Ctrl+S", "Listen/save"),
    ActionSpec("listen.save_video", "Save video…", "", "Listen/save"),
    ActionSpec("listen.save_page", "Save web page with player and script…", "", "Listen/save"),
    ActionSpec("listen.save_script", "Save script…", "", "Listen/save"),
    ActionSpec("listen.save_timeline", "Save timeline for an editing program…", "", "Listen/save"),
    ActionSpec("listen.save_cues", "Save cue sheet…", "", "Listen/save"),
    ActionSpec("listen.save_labels", "Save Audacity labels…", "", "Listen/save"),
    ActionSpec("listen.save_clips", "Save soundbites as clips…", "", "Listen/save"),
)

_SCRIPT = (
    ActionSpec("listen.strike", "Strike the selected words", "Backspace", "Words/edit"),
    ActionSpec("listen.restore", "Restore struck words", "Shift+Backspace", "Words/edit"),
    ActionSpec("listen.keep_only", "Keep only these words", "O", "Words/edit"),
    ActionSpec("listen.add_words", "Add them to the summary", "I", "Words/edit"),
    ActionSpec("listen.correct", "Correct the words", "E", "Words/retype"),
    ActionSpec("listen.speaker", "Rename the speaker", "R", "Words/retype"),
    ActionSpec("listen.title", "Retitle the story", "Ctrl+R", "Words/retype"),
    ActionSpec("listen.transcript", "Full transcript", "T", "Words/transcript", checkable=True),
    ActionSpec("listen.find", "Find in the transcript", "/", "Words/transcript"),
)

_REVIEW = (
    ActionSpec("review.next", "Play the next error", "N", "Review/go"),
    ActionSpec("review.previous", "Play the error before", "P", "Review/go"),
    ActionSpec("review.replay", "Play this error again", "Tab", "Review/go"),
    ActionSpec("review.annotate", "Show it in Annotate", "A", "Review/go"),
    ActionSpec("review.model_wrong", "Model wrong", "W", "Review/verdict"),
    ActionSpec("review.label_wrong", "Label wrong", "L", "Review/verdict"),
    ActionSpec("review.equally_good", "Equally good", "E", "Review/verdict"),
    ActionSpec("review.model_wrong.speaker", "Model wrong, for the speaker's turns", "Shift+W", "Review/verdict"),
    ActionSpec("review.label_wrong.speaker", "Label wrong, for the speaker's turns", "Shift+L", "Review/verdict"),
    ActionSpec("review.equally_good.speaker", "Equally good, for the speaker's turns", "Shift+E", "Review/verdict"),
    ActionSpec("review.note", "Add a note to the verdict", "C", "Review/verdict"),
    ActionSpec("review.page.errors", "Show errors", "1", "Review/pages"),
    ActionSpec("review.page.pictures", "Show pictures", "2", "Review/pages"),
    ActionSpec("review.page.runs", "Show runs", "3", "Review/pages"),
    ActionSpec("review.page.experiments", "Show experiments", "4", "Review/pages"),
    ActionSpec("review.filter", "Filter the errors", "F", "Review/list"),
    ActionSpec("review.unjudged", "Hide or show the judged errors", "H", "Review/list"),
    ActionSpec("review.sort", "Sort the errors", "S", "Review/list"),
    ActionSpec("review.group", "Group the errors", "G", "Review/list"),
    ActionSpec("review.group_order", "Order the slices", "O", "Review/list"),
    ActionSpec("review.next_group", "List the next slice's errors", "Shift+N", "Review/list", repeats=True),
    ActionSpec("review.previous_group", "List those of the slice before", "Shift+P", "Review/list", repeats=True),
    ActionSpec("review.evaluate", "Evaluate on today's labels", "F5", "Review/run"),
    ActionSpec("review.method", "Choose how to evaluate…", "", "Review/run"),
    ActionSpec("review.predictions", "Score a folder of predictions…", "", "Review/run"),
    ActionSpec("review.curve", "Measure the learning curve", "", "Review/run"),
    ActionSpec("review.experiments", "Run the papers' experiments", "", "Review/run"),
    ActionSpec("review.name_run", "Name a run…", "F2", "Review/run"),
    ActionSpec("review.export", "Export a report…", "Ctrl+S", "Review/export"),
)

_SEARCH = (
    ActionSpec("search.open", "Open this hit in Annotate", "Return", "Search/hits"),
    ActionSpec("search.replay", "Replay this hit", "Tab", "Search/hits"),
    ActionSpec("search.table", "Save the hits as a table…", "", "Search/hits"),
    ActionSpec("search.clips", "Save the hits as clips…", "", "Search/hits"),
)

# One for each answer that annotators may have given.
SETTLE_ACTIONS = [f"team.settle.{n}" for n in range(1, 7)]

_TEAM = (
    *(ActionSpec(name, f"Agree on answer {n}", str(n), "Team/settle") for n, name in enumerate(SETTLE_ACTIONS, 1)),
    ActionSpec("team.other", "Agree on another answer…", "O", "Team/settle"),
    ActionSpec("team.side", "Settle all listed in one annotator's favour…", "Shift+A", "Team/settle"),
    ActionSpec("team.next", "Next unsettled disagreement", "N", "Team/go"),
    ActionSpec("team.about", "List the next variable's disagreements", "V", "Team/go"),
    ActionSpec("team.replay", "Replay it", "Tab", "Team/go"),
    ActionSpec("team.open", "Open it in Annotate", "Return", "Team/go"),
)

_STATISTICS = (
    ActionSpec("statistics.page.airtime", "Show airtime", "1", "Statistics/pages"),
    ActionSpec("statistics.page.lengths", "Show soundbite lengths", "2", "Statistics/pages"),
    ActionSpec("statistics.page.time", "Show change over time", "3", "Statistics/pages"),
    ActionSpec("statistics.page.table", "Show the table", "4", "Statistics/pages"),
    ActionSpec("statistics.by", "Choose what to count by", "B", "Statistics/count"),
    ActionSpec("statistics.shares", "Show shares, or time", "S", "Statistics/count"),
    ActionSpec("statistics.model", "Let the model fill the gaps, or stop", "M", "Statistics/count"),
    ActionSpec("statistics.replay", "Replay this turn", "Tab", "Statistics/turns"),
    ActionSpec("statistics.open", "Open this turn in Annotate", "Return", "Statistics/turns"),
    ActionSpec("statistics.save_chart", "Save the chart…", "Ctrl+S", "Statistics/save"),
    ActionSpec("statistics.save_table", "Save the table…", "Ctrl+Shift+S", "Statistics/save"),
    ActionSpec("statistics.save_turns", "Export every turn…", "Ctrl+Shift+E", "Statistics/save"),
)

_PEOPLE = (
    ActionSpec("people.rename", "Name, rename or merge…", "R", "People/name"),
    ActionSpec("people.confirm", "Confirm the suggestions", "Y", "People/name"),
    ActionSpec("people.decline", "Decline them, or leave this voice unnamed", "Del", "People/name"),
    ActionSpec("people.replay", "Play a sample", "Tab", "People/go"),
    ActionSpec("people.open", "Open it in Annotate", "Return", "People/go"),
    ActionSpec("people.appearances", "Go to the appearances", "Right", "People/lists"),
    ActionSpec("people.list", "Back to the people", "Left", "People/lists"),
    ActionSpec("people.find", "Find a name", "F", "People/lists"),
)

_BY_TAB = {
    "": _EVERYWHERE,
    Tab.ANNOTATE: (*_ACCEPT, *_label_specs(), *_ANNOTATE, *_word_specs(Tab.ANNOTATE)),
    Tab.LISTEN: (*_LISTEN, *_SCRIPT, *_word_specs(Tab.LISTEN)),
    Tab.REVIEW: _REVIEW,
    Tab.SEARCH: (*_SEARCH, *_word_specs(Tab.SEARCH)),
    Tab.TEAM: _TEAM,
    Tab.PEOPLE: _PEOPLE,
    Tab.STATISTICS: _STATISTICS,
}
SPECS = {spec.name: spec._replace(tab=tab) for tab, specs in _BY_TAB.items() for spec in specs}


def _menus(*titles: str) -> dict[str, dict[str, list[str]]]:
    menus: dict[str, dict[str, list[str]]] = {title: {} for title in titles}
    for name, spec in SPECS.items():
        title, group = spec.menu.split("/")
        menus[title].setdefault(group, []).append(name)
    return menus


# The names of each menu's actions, group by group.
MENUS = _menus(
    "File",
    "Edit",
    "Go",
    "Label",
    "Turn",
    "Listen",
    "Review",
    "Search",
    "Words",
    "Team",
    "Statistics",
    "People",
    "Model",
    "View",
    "Help",
)
