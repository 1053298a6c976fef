"""The table of actions, which drives the menus, the keys and their help. Later tabs add rows of their own."""

from typing import NamedTuple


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
    Spec("tab.annotate", "Annotate", "Ctrl+1", "View/tabs"),
    Spec("tab.listen", "Listen", "Ctrl+2", "View/tabs"),
    Spec("tab.review", "Review", "Ctrl+3", "View/tabs"),
    Spec("tab.search", "Search", "Ctrl+4", "View/tabs"),
    Spec("tab.team", "Team", "Ctrl+5", "View/tabs"),
    Spec("blind", "Blind mode", "Ctrl+B", "View/blind", checkable=True),
    Spec("sidebar", "List of broadcasts", "F9", "View/blind", checkable=True),
    Spec("focus.next", "Move to the next control", "F6", "View/focus"),
    Spec("focus.main", "Back to the list; dismiss messages", "Esc", "View/focus"),
    Spec("help", "Show the keys", "?", "Help/keys"),
    Spec("remap", "Change the keys…", "", "Help/keys"),
)

_ANNOTATE = (
    Spec("accept", "Accept this turn and go on", "Return", "Label/accept"),
    Spec("accept.story", "Accept this story and go on", "A", "Label/accept"),
    Spec("accept.confident", "Accept all confident suggestions", "Shift+A", "Label/accept"),
    Spec("summary", "Summary mark", "S", "Label/summary"),
    Spec("role.anchor", "Speaker is an anchor", "1", "Label/role"),
    Spec("role.reporter", "Speaker is a reporter", "2", "Label/role"),
    Spec("role.soundbite", "Speaker is a soundbite", "3", "Label/role"),
    Spec("role.anchor.alone", "This turn alone: anchor", "Shift+1", "Label/alone"),
    Spec("role.reporter.alone", "This turn alone: reporter", "Shift+2", "Label/alone"),
    Spec("role.soundbite.alone", "This turn alone: soundbite", "Shift+3", "Label/alone"),
    Spec("topic", "A story starts here…", "T", "Label/topic"),
    Spec("topic.none", "No story from here", "Shift+T", "Label/topic"),
    Spec("topic.continue", "Join this story to the one before", "J", "Label/topic"),
    Spec("topic.rename", "Rename or merge this topic…", "Ctrl+R", "Label/topic"),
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
    Spec("zoom.in", "Zoom in", "+", "View/zoom", repeats=True),
    Spec("zoom.whole", "Show the whole broadcast", "0", "View/zoom"),
)

SPECS = (*_EVERYWHERE, *(spec._replace(tab="annotate") for spec in _ANNOTATE))
