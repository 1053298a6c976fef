import pytest
from msgspec.structs import replace
from pympi import Eaf

from tests.formats.examples import AWKWARD


def document(*tiers, header=""):
    """The slot `t<n>` is at n seconds, and `u` is not aligned."""
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{n}" TIME_VALUE="{n}000"/>' for n in range(10))
    order = f'<TIME_ORDER>{slots}<TIME_SLOT TIME_SLOT_ID="u"/></TIME_ORDER>'
    return "\n".join([f"<ANNOTATION_DOCUMENT><HEADER>{header}</HEADER>{order}", *tiers, "</ANNOTATION_DOCUMENT>"])


def tier(name, *annotations, **attributes):
    """An annotation is (start slot, end slot, text), or (id of its parent, text)."""
    parts = []
    for number, (*place, text) in enumerate(annotations):
        timed = 'ALIGNABLE_ANNOTATION TIME_SLOT_REF1="{}" TIME_SLOT_REF2="{}"'
        tag = (timed if len(place) == 2 else 'REF_ANNOTATION ANNOTATION_REF="{}"').format(*place)
        value = f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>"
        parts.append(f'<ANNOTATION><{tag} ANNOTATION_ID="a{number}">{value}</{tag.split()[0]}></ANNOTATION>')
    listed = " ".join(f'{key}="{value}"' for key, value in attributes.items())
    return f'<TIER TIER_ID="{name}" {listed}>{"".join(parts)}</TIER>'


def test_speech_tiers_are_speakers_and_others_are_left_out(read):
    content = document(
        tier("A-words", ("t0", "u", "good"), ("u", "t2", "evening"), PARENT_REF="A"),
        tier("A", ("t0", "t2", "Good evening."), PARTICIPANT="Ann"),
        tier("A-gloss", ("a0", "GREETING"), PARENT_REF="A"),
        tier("Bob", ("t3", "t4", "&lt;&lt;f&gt;Hi&gt;"), ("t4", "t5", "there")),
        tier("B-RH", ("t0", "t1", "wave"), LINGUISTIC_TYPE_REF="gestures"),
        tier("unused"),
    )
    found = read("x.eaf", content)
    assert found.rows == [(0, 2, "Ann", "Good evening."), (3, 5, "Bob", "<<f>Hi> there")]
    assert found.words[:2] == [(0, 1, "good"), (1, 2, "evening")]
    assert found.layout.ambiguous
    assert "left out the tiers A-gloss, B-RH" in found.notes
    chosen = read("x.eaf", tiers={"b-rh": "topic", "Bob": "ignore"})
    assert (chosen.said, chosen.labels, chosen.layout.ambiguous) == (
        [("Ann", "Good evening.")],
        [(None, "wave", None)],
        False,
    )


def test_the_text_under_a_tier_of_references_is_the_speech(read):
    content = document(tier("ref@Ann", ("t0", "t2", "x.001")), tier("tx@Ann", ("a0", "Hello."), PARENT_REF="ref@Ann"))
    assert read("x.eaf", content).rows == [(0, 2, "Ann", "Hello.")]


def test_the_linked_recording_is_found_beside_the_file_with_its_offset(read, tmp_path):
    media = '<MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/gone/a%20b.wav" MIME_TYPE="audio/x-wav" TIME_ORIGIN="500"/>'
    assert "a b.wav, is not where it says" in read("x.eaf", document(tier("A", ("t1", "t2", "Hi")), header=media)).notes
    (tmp_path / "a b.wav").touch()
    found = read("x.eaf")
    assert (found.broadcast.audio, found.rows) == (tmp_path / "a b.wav", [(1.5, 2.5, "A", "Hi")])


def test_damage_names_its_line(refusal):
    assert refusal("x.eaf", document(tier("A", ("t1", "t99", "Hi")))) == "2: the time slot 't99' does not exist"
    roles = tier("role", ("t0", "t1", "anchor"), ("t1", "t2", "ancor"))
    assert refusal("x.eaf", document(tier("A", ("t0", "t2", "Hi")), roles)).startswith("3: in the tier 'role', 'ancor'")


def test_everything_comes_back(read, write, tmp_path):
    (tmp_path / "my sound.wav").touch()
    original = replace(AWKWARD, audio=tmp_path / "my sound.wav")
    found = read(write(original, "x.eaf").name)
    assert found.broadcast.with_turns(replace(turn, id="") for turn in found.turns) == original
    assert (found.notes, found.layout.ambiguous) == ("", False)


def test_pympi_reads_it_and_its_changes_are_read_back(read, write):
    path = write(AWKWARD, "x.eaf")
    theirs = Eaf(str(path))
    assert theirs.get_annotation_data_for_tier("Ann Lee") == [
        (500, 4000, 'She said "go" & <left>.'),
        (4000, 9250, "The river rose."),
    ]
    assert [row[:3] for row in theirs.get_ref_annotation_data_for_tier("summary@Ann Lee")] == [
        (500, 4000, "no"),
        (4000, 9250, "yes"),
    ]
    theirs.add_ref_annotation("role@words", "words", 13500, "reporter")
    theirs.to_file(str(path.with_name("y.eaf")))
    assert [turn.role for turn in read("y.eaf").turns] == ["anchor", "anchor", "soundbite", "reporter", None]


def test_words_follow_their_parent_tier(read):
    words = tier("words", ("t0", "t1", "good"), ("t1", "t2", "evening"), PARENT_REF="default")
    found = read(
        "x.eaf",
        document(
            tier("default", ("t0", "t2", "Good evening.")), words, tier("Tone", ("t3", "t4", "Hi"), PARTICIPANT="Tone")
        ),
    )
    assert (found.said, len(found.words)) == ([("", "Good evening."), ("Tone", "Hi")], 2)
    assert read("x.eaf", tiers={"default": "ignore"}).said == [("Tone", "Hi")]


def test_comments_and_cdata_are_read_as_xml(read):
    content = document(
        '<!-- <TIME_SLOT TIME_SLOT_ID="t1" TIME_VALUE="5"/> -->', tier("A", ("t1", "t2", "<![CDATA[<ANNOTATION>]]>"))
    )
    assert read("x.eaf", content).rows == [(1, 2, "A", "<ANNOTATION>")]


@pytest.mark.parametrize("name", ["le journal é #1.wav", "新闻.wav", "a%20b & c.wav"])
def test_media_paths_are_written_as_elan_reads_them(read, write, tmp_path, name):
    for each in (name, "a b & c.wav"):
        (tmp_path / each).touch()
    (media,) = Eaf(str(write(replace(AWKWARD, audio=tmp_path / name), "x.eaf"))).media_descriptors
    assert media["RELATIVE_MEDIA_URL"] == f"./{name}"
    assert media["MEDIA_URL"] == f"file:///{(tmp_path / name).as_posix().lstrip('/')}"
    assert read("x.eaf").broadcast.audio == tmp_path / name


@pytest.mark.parametrize("key", ["MEDIA_URL", "RELATIVE_MEDIA_URL"])
def test_percent_encoded_media_paths_are_still_read(read, tmp_path, key):
    (sound := tmp_path / "my sound" / "é.wav").parent.mkdir()
    sound.touch()
    media = f'<MEDIA_DESCRIPTOR {key}="{sound.as_uri() if key == "MEDIA_URL" else "./my%20sound/%C3%A9.wav"}"/>'
    assert read("x.eaf", document(tier("A", ("t1", "t2", "Hi")), header=media)).broadcast.audio == sound


def test_two_topic_annotations_with_one_title_are_two_stories(read):
    ann, bob = (
        tier(name, *((f"t{n}", f"t{n + 1}", "Hi") for n in (at, at + 2))) for at, name in enumerate(("Ann", "Bob"))
    )
    topics = tier("topic", ("t0", "t2", "In brief"), ("t2", "t4", "In brief"))
    assert read("x.eaf", document(ann, bob, topics)).stories == [0, 0, 2, 2]
