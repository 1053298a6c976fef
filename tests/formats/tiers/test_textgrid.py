import shutil
import subprocess

import pytest
from msgspec.structs import replace
from praatio import textgrid as praatio
from pympi import TextGrid

from tests.formats.examples import AWKWARD


def short(**tiers):
    """The short form. An entry is (start, end, text), or (time, text) for a point."""
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", 0, 20, "<exists>", len(tiers)]
    for name, entries in tiers.items():
        lines += ['"IntervalTier"' if len(entries[0]) == 3 else '"TextTier"', f'"{name}"', 0, 20, len(entries)]
        lines += [value for *times, text in entries for value in (*times, f'"{text}"')]
    return "\n".join(map(str, lines)) + "\n"


def test_a_tier_for_each_speaker(read):
    content = short(
        Mary=[(0, 2, 'Say ""hi""\nnow'), (2, 3, ""), (3, 4, "please")], John=[(4, 6, "Hé")], bell=[(1, "x")]
    )
    found = read("x.TextGrid", content.encode("utf-16"))
    assert found.rows == [(0, 4, "Mary", 'Say "hi"\nnow please'), (4, 6, "John", "Hé")]
    assert not found.layout.ambiguous
    assert "left out the tiers bell" in found.notes


def test_layers_of_one_speech_are_not_speakers(read):
    words = [(0, 1, "the"), (1, 1.5, "sil"), (1.5, 3, "river")]
    found = read(
        "x.TextGrid",
        short(phones=[(0, 1, "ð")], words=words, phrase=[(0, 3, "The river.")], French=[(0, 3, "Le fleuve.")]),
    )
    assert found.rows == [(0, 3, "", "The river.")]
    assert found.words == [(0, 1, "the"), (1.5, 3, "river")]
    assert found.layout.ambiguous


def test_an_aligner_has_a_tier_of_words_for_each_speaker(read):
    tiers = {
        "Ann - words": [(0, 1, "good"), (1, 2, "evening")],
        "Ann - phones": [(0, 1, "g")],
        "Bob - words": [(2, 3, "hi")],
    }
    assert read("x.TextGrid", short(**tiers)).rows == [(0, 2, "Ann", "good evening"), (2, 3, "Bob", "hi")]


def test_a_tier_of_names_takes_text_and_topics_by_time(read):
    content = short(
        speaker=[(0, 4, "Ann"), (4, 8, "Bob")],
        text=[(0, 2, "One."), (2, 4, "Two."), (5, 8, "Three.")],
        story=[(0, 8, "Flood")],
    )
    found = read("x.TextGrid", content)
    assert (found.said, found.labels) == ([("Ann", "One. Two."), ("Bob", "Three.")], [(None, "Flood", None)] * 2)


def test_slips_of_scripts_and_the_chronological_form(read):
    found = read("x.TextGrid", short(A=[(0, "1,5", 'a "b" c'), (9, 10, "d")]).replace("20\n2\n", "20\n1\n"))
    assert found.rows == [(0, 1.5, "A", 'a "b" c'), (9, 10, "A", "d")]
    assert "misstates" in found.notes
    timeline = (
        '"Praat chronological TextGrid text file"\n0 9 ! Time domain.\n1 ! tiers\n"IntervalTier" "A" 0 9\n1 2 3\n"hi"\n'
    )
    assert read("x.TextGrid", timeline).rows == [(2, 3, "A", "hi")]


def test_a_file_cut_anywhere_is_refused(refusal):
    content = short(A=[(0, 1, "one"), (1, 2, "two")], B=[(2, 3, "three")])
    for length in range(content.index("<exists>"), len(content) - 1):
        assert "cut short" in refusal("x.TextGrid", content[:length])
    assert "Save as text file" in refusal("x.TextGrid", b"ooBinaryFile\x08TextGrid\0\0")


def test_every_turn_comes_back(read, write):
    found = read(write(AWKWARD, "x.TextGrid").name)
    assert tuple(replace(turn, id="") for turn in found.turns) == AWKWARD.turns
    assert (found.notes, found.layout.ambiguous) == ("", False)


def test_praatio_and_pympi_read_it(write):
    path = str(write(AWKWARD, "x.TextGrid"))
    theirs = praatio.openTextgrid(path, includeEmptyIntervals=False, reportingMode="error")
    assert [tuple(entry) for entry in theirs.getTier("topic").entries] == [(0.5, 4, "(no story)"), (4, 9.25, "Flood")]
    assert theirs.getTier("text").entries[0].label == AWKWARD.turns[0].text
    assert (8, 12, "Zoë") in TextGrid(path).get_tier("speaker (overlap 1)").get_intervals()


@pytest.mark.skipif(not shutil.which("praat"), reason="Praat is not installed")
@pytest.mark.parametrize("form", ["text file", "short text file", "chronological text file"])
def test_praat_reads_it_and_what_praat_saves_is_read_back(read, write, tmp_path, form):
    write(AWKWARD, "x.TextGrid")
    script = tmp_path / "mark.praat"
    script.write_text(f'Read from file: "x.TextGrid"\nSet interval text: 5, 2, "yes"\nSave as {form}: "y.TextGrid"\n')
    subprocess.run(["praat", "--no-pref-files", "--no-plugins", "--run", str(script)], check=True)
    expected = (replace(AWKWARD.turns[0], summary=True), *AWKWARD.turns[1:])
    assert tuple(replace(turn, id="") for turn in read("y.TextGrid").turns) == expected


@pytest.mark.parametrize(
    ("topics", "stories"),
    [
        ([(0, 2, "Brief"), (2, 4, "Brief"), (4, 6, "Flood")], [0, 0, 2, 2, 4, 4]),
        ([(0, 1, "Brief"), (1, 2, "Brief"), (2, 4, "Flood"), (4, 6, "Vote")], [0, 1, 2, 2, 4, 4]),
        ([(0, 2, "Flood"), (2, 4, "Vote"), (4, 6, "Flood")], [0, 0, 2, 2, 0, 0]),
        ([(0, 2, "Flood"), (4, 6, "Flood")], [0, 0, 2, 2, 0, 0]),
        ([(n, n + 1, "Flood") for n in range(6)], [0] * 6),
        ([(n + 0.1, n + 0.9, "Flood") for n in range(6)], [0] * 6),
        ([(0, 2, "Flood"), *((n, n + 1, "Flood") for n in range(2, 6))], [0] * 6),
    ],
    ids=["two in a row", "two short ones", "returns", "resumes", "on each turn", "roughly on each", "two joined"],
)
def test_annotations_with_one_title_are_two_stories_only_where_each_marks_a_story(read, topics, stories):
    found = read("x.TextGrid", short(speaker=[(n, n + 1, "AB"[n % 2]) for n in range(6)], topic=topics))
    assert found.stories == stories
    assert {turn.topic for turn in found.turns} - {None} == {title for _, _, title in topics}


def test_a_topic_repeated_for_each_speakers_several_utterances_is_one_story(read):
    ann, bob = ([(start, start + 1, "One."), (start + 1, start + 2, "Two.")] for start in (0, 2))
    assert read("x.TextGrid", short(Ann=ann, Bob=bob, topic=[(0, 2, "Flood"), (2, 4, "Flood")])).stories == [0, 0]


def test_one_speakers_two_stories_with_one_title_are_two_turns(read):
    found = read(
        "x.TextGrid", short(Ann=[(n, n + 1, "News.") for n in range(4)], topic=[(0, 2, "Brief"), (2, 4, "Brief")])
    )
    assert (found.stories, found.said) == ([0, 1], [("Ann", "News. News.")] * 2)


def test_a_label_that_another_replaces_is_reported(read):
    found = read("x.TextGrid", short(Ann=[(0, 4, "News.")], topic=[(0, 2, "Flood"), (2, 4, "Vote")]))
    assert "kept the last of the labels of the tier 'topic'" in found.notes
