import pytest
from msgspec.structs import replace

from newsdesk.core.broadcast import Broadcast, Turn, Word
from newsdesk.core.cuts import Stretch, SummaryEdits
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.span import Span
from newsdesk.project.editing.editor import AnnotationEditor
from newsdesk.project.editing.labelling import set_summary_edits
from newsdesk.project.editing.script_edits import correct_words, retitle_story
from newsdesk.project.project import Project
from newsdesk.project.team.merging import merge
from newsdesk.transcripts.words import split_turn, timed_words

CUES = (Word(0, 4, "The vote is on Monday."), Word(4, 8, "The ferry is on strike."), Word(8, 12, "The sun is out."))
READ = Turn(0, 12, "Ada", " ".join(cue.text for cue in CUES), id="read", words=CUES)


@pytest.fixture
def editor(tmp_path):
    project = Project.open_or_create(tmp_path / "project")
    project.add(Broadcast("noon", (READ, Turn(12, 16, "Bo", "雨が降ります。", id="rain"))), "ann")
    return AnnotationEditor(project, "noon", "ann")


def test_the_word_that_was_selected_is_corrected_and_captions_keep_their_times(editor):
    part = split_turn(READ, 4)[1]
    # As a summary has them: at the pauses, which are not where the captions put them.
    words = [replace(word, start=word.start - 3, end=word.end - 3) for word in timed_words(part)[:5]]
    editor.apply(correct_words(editor, part, words, range(2, 4), "will not"))
    assert editor.turns[0].words == (CUES[0], Word(4, 8, "The ferry will not strike."), CUES[2])
    assert editor.turns[0].text == "The vote is on Monday. The ferry will not strike. The sun is out."
    with pytest.raises(NewsdeskError, match="changed while you typed “boat”"):
        correct_words(editor, part, words, range(1, 4), "boat")


def test_a_correction_puts_no_spaces_into_japanese(editor):
    turn = editor.turns[1]
    editor.apply(correct_words(editor, turn, timed_words(turn), range(1), "雪"))
    assert editor.turns[1].text == "雪が降ります。"


def test_a_suggested_story_inside_a_turn_is_split_from_it_and_retitled_in_one_step(editor):
    before, suggested = editor.turns, replace(READ, start=4, end=8, topic="Ferry is on", story_id="read+4000")
    change = editor.apply(retitle_story(editor, suggested, [Span(4, 8)], "Ferries", blind=False))
    assert [(turn.text, turn.topic) for turn in editor.turns[:3]] == [
        (CUES[0].text, None),
        (CUES[1].text, "Ferries"),
        (CUES[2].text, None),
    ]
    editor.revert(change)
    assert editor.turns == before


def test_struck_words_come_with_a_copy_in_which_the_broadcast_has_another_id(editor, tmp_path):
    copy = Project.open_or_create(tmp_path / "copy")
    copy.add(replace(editor.base, id="noon-2"), "ann")
    struck = SummaryEdits(struck=(Stretch(1, 2, "noon-2"),))
    AnnotationEditor(copy, "noon-2", "ann").apply(set_summary_edits(struck, "striking words"))
    merge(editor.project, copy)
    assert AnnotationEditor(editor.project, "noon", "ann").summary_edits.struck == (Stretch(1, 2, "noon"),)
