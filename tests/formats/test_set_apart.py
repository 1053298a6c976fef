import pytest

SAID = [("Ann Lee", "The river rose."), ("Speaker 2", "How far?"), ("Ann Lee", "Two metres.")]


def captions(texts):
    return "".join(f"00:00:0{n},000 --> 00:00:0{n + 1},000\n{text}\n\n" for n, text in enumerate(texts))


@pytest.mark.parametrize(
    "form",
    [
        "{}\n{}",
        "[{}] {}",
        "[{}]\n{}",
        "({}) {}",
        "<b>{}</b> {}",
        "<b>{}:</b> {}",
        "<b>{}</b>\n{}",
        "**{}:** {}",
        ">> [{}] {}",
    ],
)
def test_names_in_captions(read, form):
    assert read("x.srt", captions(form.format(*row) for row in SAID)).said == SAID


@pytest.mark.parametrize(
    "names", [("ann lee", "iPhone (2)"), ("ANN", "BOB"), ("王明", "李红"), ("Lee, Ann", "Bob (Away)")]
)
def test_a_line_of_its_own_takes_a_name_in_any_spelling(read, names):
    found = read("x.txt", captions(f"{names[n % 2]}\nYes." for n in range(3)))
    assert [speaker.removesuffix(" (Away)") for speaker, _ in found.said] == [
        names[0],
        names[1].removesuffix(" (Away)"),
        names[0],
    ]


@pytest.mark.parametrize(
    "form",
    [
        "[00:00:0{2}] **{0}:** {1}\n",
        "**{0}**: {1}",
        "**{0}** (00:0{2}): {1}",
        "**{0} [00:0{2}]:** {1}",
        "**[00:00:0{2}] {0}**\n{1}\n",
        "## [00:00:0{2}] **{0}**\n\n{1}\n",
        "- **{0}:** {1}",
        "**{0}**\n{1}\n",
        "[{0}] {1}",
        "00:0{2} [{0}] {1}",
        "[{0}]\n{1}\n",
        "[{0}] 00:00:0{2}\n{1}\n",
        "{0}\n{1}\n",
        "{0}\n\n{1}\n",
        "{0}\n0:0{2}\n{1}\n",
        "{0} - 0:0{2}\n{1}\n",
        "00:00:0{2}:00 - 00:00:0{2}:24\n{0}\n{1}\n",
    ],
)
def test_names_in_transcripts(read, form):
    assert read("x.txt", "\n".join(form.format(*row, n) for n, row in enumerate(SAID))).said == SAID


@pytest.mark.parametrize(
    "texts",
    [
        ["[Music] The river rose.", "[APPLAUSE] Thanks.", "[Music] Good night.", "[DOOR SLAMS] Oh."],
        ["[Tyres Screech]", "The river rose.", "[Glass Breaks]", "[Tyres Screech]"],
        ["[Tyres Screech] Stop!", "[Glass Breaks]\nOh no.", "[Tyres Screech]", "[Glass Breaks]"],
        ["THE RIVER ROSE\nIN THE NIGHT", "AND BY MORNING\nTHE TOWN WAS", "CUT OFF FROM\nTHE COAST."],
        ["河水上涨\n城镇被困", "救援队伍\n已经出发"],
        ["<b>The river rose</b>", "<b>New York</b> flooded.", "It was <b>Ann Lee</b> who saw it."],
    ],
)
def test_sounds_emphasis_and_short_lines_name_nobody(read, texts):
    assert {speaker for speaker, _ in read("x.srt", captions(texts)).said} == {""}


def test_a_name_on_its_own_line_holds_until_the_next(read):
    texts = ["Ann Lee\nThe river", "rose.", "Speaker 2\nHow", "far?", "Ann Lee\nTwo", "metres."]
    assert read("x.srt", captions(texts)).said == SAID


def test_headings_name_nobody(read):
    assert read("x.txt", "Home News\nThe river rose.\n\nSport\nA draw.\n\nWeather\nRain.\n").format == "prose"


def test_zoom_s_time_of_day_starts_at_zero_and_runs_past_midnight(read):
    found = read("x.txt", "[ann lee] 23:59:58\nHello.\n\n[Bob] 00:00:03\nHi.\n")
    assert [(start, speaker) for start, _, speaker, _ in found.rows] == [(0, "ann lee"), (5, "Bob")]
    assert "time of day" in found.notes
