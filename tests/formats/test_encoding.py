import pytest

from newsdesk.core.errors import NewsdeskError

SENTENCES = {
    "cp1250": "Rzeka wezbrała w nocy, a ministrowie obiecali, że pomoc dotrze do każdego miasta.",
    "cp1251": "Река поднялась за ночь, и помощь придёт утром.",
    "cp1252": "La rivière a débordé cette nuit, et l’aide arrivera très tôt.",
    "cp1253": "Το ποτάμι φούσκωσε τη νύχτα και η βοήθεια έρχεται το πρωί.",
    "cp1254": "Nehir gece taştı ve bakanlar yardımın sabaha ulaşacağını söyledi.",
    "cp1256": "ارتفع النهر خلال الليل وستصل المساعدة في الصباح",
    "cp949": "밤사이 강물이 불어났고 아침에 도움이 도착합니다.",
    "big5": "河水在夜間上漲，救援將在早上到達每個城鎮。",
    "gb18030": "河水在夜间上涨，救援将在早上到达每个城镇。",
    "cp932": "夜の間に川が増水し、朝には救援が届きます。",
}


def table(*texts):
    return "start,end,speaker,text\n" + "".join(f'{n},{n + 1},Ann,"{text}"\n' for n, text in enumerate(texts))


@pytest.mark.parametrize("encoding", SENTENCES)
@pytest.mark.parametrize("english_rows", [0, 300])
def test_code_pages_are_told_even_far_down_an_english_file(read, encoding, english_rows):
    found = read("x.csv", table(*["The river rose again."] * english_rows, SENTENCES[encoding]).encode(encoding))
    assert found.turns[-1].text == SENTENCES[encoding]
    assert "--encoding" in found.notes
    assert next(word for word in SENTENCES[encoding].split() if not word.isascii())[:6] in found.notes


@pytest.mark.parametrize("text", [*SENTENCES.values(), "One café."])
def test_utf8_with_a_broken_character_is_never_garbled(read, refusal, text):
    content = table(text, "a @ b", "The end.").encode().replace(b"@", b"\xe2\x80")
    assert refusal("x.csv", content).startswith("3: a character is not valid utf-8; --encoding utf-8")
    found = read("x.csv", encoding="utf-8")
    assert [turn.text for turn in found.turns] == [text, "a \ufffd b", "The end."]
    assert "not valid utf-8 (line 3)" in found.notes


def test_an_unclear_encoding_is_refused_until_it_is_named(read, refusal):
    assert "--encoding" in refusal("x.srt", "1\n00:00:01,000 --> 00:00:02,000\nŁódź\n".encode("cp1250"))
    assert read("x.srt", encoding="Windows-1250").said == [("", "Łódź")]


@pytest.mark.parametrize("name", ["klingon", "hex"])
def test_what_is_no_encoding(read, name):
    with pytest.raises(NewsdeskError, match="is not an encoding"):
        read("x.csv", table("a"), encoding=name)
