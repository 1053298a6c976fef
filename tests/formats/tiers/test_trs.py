import pytest

TRS = """\
<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE Trans SYSTEM "trans-14.dtd">
<Trans xml:lang="fr">
<Topics><Topic id="to1" desc="la crue"/></Topics>
<Speakers><Speaker id="s1" name="Hélène"/><Speaker id="s2" name="Luc"/></Speakers>
<Episode air_date="980428:0700">
<Section type="filler" startTime="0" endTime="4">
<Turn startTime="0" endTime="2"><Sync time="0"/><Event desc="jingle"/></Turn>
<Turn speaker="s1" startTime="2" endTime="4"><Sync time="2"/>il est <Background time="3" type="music"/>midi</Turn>
</Section>
<Section type="report" topic="to1" startTime="4" endTime="12">
<Turn speaker="s1" startTime="4" endTime="8"><Sync time="4"/>le fleuve<Sync time="6"/>a monté</Turn>
<Turn speaker="s2 s1" startTime="8" endTime="9"><Sync time="8"/><Who nb="1"/>oui<Who nb="2"/>hier</Turn>
<Turn speaker="s2" startTime="9" endTime="12"><Sync time="9"/>très vite</Turn>
</Section>
<Section type="report" startTime="12" endTime="15">
<Turn speaker="s2" startTime="12" endTime="15"><Sync time="12"/>et le sport</Turn>
</Section>
</Episode>
</Trans>
"""


def test_sections_become_stories_and_overlaps_join_their_speakers_turns(read):
    found = read("x.xml", TRS.encode("latin-1"))
    assert found.rows == [
        (2, 4, "Hélène", "il est midi"),
        (4, 9, "Hélène", "le fleuve a monté hier"),
        (8, 12, "Luc", "oui très vite"),
        (12, 15, "Luc", "et le sport"),
    ]
    assert [turn.topic for turn in found.turns] == ["", "la crue", "la crue", "et le sport"]
    assert found.words[:2] == [(4, 6, "le fleuve"), (6, 8, "a monté")]
    assert (found.broadcast.language, found.broadcast.date) == ("fr", "1998-04-28")
    assert "neither a speaker nor words (line 8)" in found.notes


def test_a_lone_default_section_is_no_story(read):
    section = '<Section type="report"><Turn startTime="0" endTime="1">hello</Turn></Section>'
    assert read("x.trs", f"<Trans><Episode>{section}</Episode></Trans>").labels == [(None, None, None)]


def test_entities_are_refused_before_they_expand(refusal):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    content = f'<?xml version="1.0"?>\n<!DOCTYPE Trans [<!ENTITY e0 "ha">{entities}]><Trans>&e9;</Trans>'
    assert refusal("x.trs", content) == "2: it declares XML entities, which newsdesk does not expand"


def test_damage_names_its_line(refusal):
    assert refusal("x.trs", TRS[:400].encode("latin-1")) == "9: the XML stops before its end: the file is cut short"
    assert refusal("x.trs", TRS.replace('"6"', '"six"').encode("latin-1")) == "12: 'six' is not a time"
    assert refusal("x.trs", "<Trans>\n" + "<a>" * 100) == "2: nested deeper than the limit of 64 levels"


def test_any_declared_encoding_is_used(read):
    turn = '<Turn startTime="0" endTime="1">καλησπέρα σας</Turn>'
    content = f'<?xml version="1.0" encoding="ISO-8859-7"?><Trans><Episode><Section>{turn}</Section></Episode></Trans>'
    assert read("x.trs", content.encode("iso8859_7")).said == [("", "καλησπέρα σας")]


@pytest.mark.parametrize(
    ("sections", "stories"),
    [
        ("report:a report:a report:c", [0, 1, 2]),
        ("report:a report:c report:b", [0, 1, 2]),
        ("report:a report:c report:a", [0, 1, 0]),
        ("report:a filler: report:a", [0, 1, 0]),
        ("filler:a report:a report:c", [0, 0, 2]),
        ("report: report: report:", [0, 1, 2]),
    ],
)
def test_reports_are_told_apart_by_their_sections_and_not_their_titles(read, sections, stories):
    topics = '<Topic id="a" desc="Brief"/><Topic id="b" desc="Brief"/><Topic id="c" desc="Flood"/>'
    episode = "".join(
        f'<Section type="{kind}" topic="{topic}">'
        f'<Turn speaker="s{n}" startTime="{n}" endTime="{n + 1}">Brief</Turn></Section>'
        for n, (kind, topic) in enumerate(section.split(":") for section in sections.split())
    )
    found = read("x.trs", f"<Trans><Topics>{topics}</Topics><Episode>{episode}</Episode></Trans>")
    assert found.stories == stories
    assert {turn.topic for turn in found.turns} <= {"Brief", "Flood", ""}
