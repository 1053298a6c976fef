from newsdesk.core.broadcast import Broadcast, Turn


def test_speaker_records_are_turns_and_lexemes_their_words(read):
    found = read(
        "x.rttm",
        """\
        ;; a comment
        SPKR-INFO show 1 <NA> <NA> <NA> adult_female ann <NA>
        SPEAKER   show 1 1.0 2.0 <NA> <NA> ann <NA>
        SPEAKER   show 1 1.5 1.0 <NA> <NA> bob <NA>
        LEXEME    show 1 1.0 1.0 Good lex ann <NA>
        LEXEME    show 1 1.6 0.4 yes lex bob <NA>
        NON-LEX   show 1 2.0 0.1 breath breath ann <NA>
        LEXEME    show 1 2.1 0.9 evening lex ann <NA>
        """,
    )
    assert found.rows == [(1, 3, "ann", "Good evening"), (1.5, 2.5, "bob", "yes")]
    assert found.words[:2] == [(1, 2, "Good"), (2.1, 3, "evening")]
    assert "NON-LEX" in found.notes


def test_each_recording_is_a_broadcast(read):
    found = read("all.rttm", "SPEAKER a 1 0 1 <NA> <NA> x <NA> <NA>\nSPEAKER b 1 0 2 <NA> <NA> É <NA> <NA>\n")
    assert [(b.id, b.turns[0].speaker) for b in found.broadcasts] == [("a", "x"), ("b", "É")]


def test_a_lone_recording_takes_the_file_name_and_keeps_its_own_for_writing(read, write):
    broadcast = read("monday.rttm", "SPEAKER waveform 1 0 1 <NA> <NA> x <NA> <NA>\n").broadcast
    assert broadcast.id == "monday"
    assert write(broadcast, "out.rttm").read_text() == "SPEAKER waveform 1 0.000 1.000 <NA> <NA> x <NA> <NA>\n"


def test_spaces_in_names_tabs_and_decimal_commas(read):
    assert read("x.rttm", "SPEAKER my show 1\t1,5\t2 <NA> <NA> Ann Lee <NA> <NA>\n").rows == [(1.5, 3.5, "Ann Lee", "")]


def test_written_names_are_single_fields(write):
    text = write(Broadcast("my show", (Turn(1, 2.5, "Ann Lee"), Turn(3, 4))), "x.rttm").read_text()
    assert [line.split()[1:8:6] for line in text.splitlines()] == [["my_show", "Ann_Lee"], ["my_show", "<NA>"]]


def test_damage_names_its_line(refusal):
    good = "SPEAKER a 1 0 1 <NA> <NA> speaker1 <NA> <NA>\n"
    assert refusal("x.rttm", good + good[:30]) == "2: the last record lacks fields: the file is cut short"
    assert refusal("x.rttm", good + good.replace(" 0 ", " soon ")) == "2: 'soon' is not a time"


def test_words_with_no_time_or_no_turn_are_kept(read):
    found = read("x.rttm", "LEXEME a 1 1* 1* so lex ann <NA>\nLEXEME a 1 <NA> <NA> on lex ann <NA>\n")
    assert found.rows == [(1, 2, "ann", "so on")]
