import pytest

TT = "http://www.w3.org/ns/ttml"


def ttml(body, root="", head=""):
    spaces = f'xmlns="{TT}" xmlns:ttp="{TT}#parameter" xmlns:ttm="{TT}#metadata" xmlns:tts="{TT}#styling"'
    return f'<tt {spaces} xml:lang="en-GB" {root}><head>{head}</head>\n<body>{body}</body></tt>'


@pytest.mark.parametrize(
    ("body", "root"),
    [
        ('<div><p begin="00:00:01.500" end="00:00:04.000">{}</p></div>', ""),
        ('<div begin="1s"><p begin="500ms" dur="2.5s">{}</p></div>', ""),
        ('<div><p begin="1.5s"><span begin="0s" end="2.5s">{}</span></p></div>', ""),
        ('<div><p begin="15000t" end="40000t">{}</p></div>', 'ttp:tickRate="10000"'),
        ('<div><p begin="00:00:01:25" end="200f">{}</p></div>', 'ttp:frameRate="50"'),
        ('<div><p><span begin="1.5s" end="4s">{}</span></p></div>', ""),
        ('<div><p begin="10:00:01:25" end="10:00:04:00">{}</p></div>', 'ttp:timeBase="smpte" ttp:frameRate="50"'),
    ],
)
def test_every_way_of_timing(read, body, root):
    found = read("x.xml", ttml(body.format('Q&amp;A<br/>if <span tts:color="red">a</span>&lt;b&gt;'), root))
    assert (found.rows, found.broadcast.language) == ([(1.5, 4, "", "Q&A if a<b>")], "en")


def test_agents_tags_and_the_times_of_words(read):
    head = '<metadata><ttm:agent xml:id="a"><ttm:name>Ann Lee</ttm:name></ttm:agent></metadata>'
    body = """<div ttm:agent="a"><p begin="1s" end="3s"><span>It</span> <span begin="1s">rose.</span></p></div>
    <div><p begin="3s" end="4s">BOB: Yes.</p><p begin="4s" end="5s">&gt;&gt; No.</p></div>"""
    for namespace in (TT, "http://www.w3.org/2006/10/ttaf1"):
        found = read("x.dfxp", ttml(body, head=head).replace(TT, namespace))
        assert found.said == [("Ann Lee", "It rose."), ("BOB", "Yes."), ("", "No.")]
        assert found.words == [(1, 2, "It"), (2, 3, "rose.")]


def test_damage_names_its_line(refusal):
    assert refusal("x.ttml", ttml('<div>\n<p begin="soon" end="2s">a</p></div>')) == "3: 'soon' is not a time"
    assert refusal("x.ttml", ttml("<div><p>a</p></div>")[:-12]).endswith("cut short")
    assert "entities" in refusal("x.ttml", '<!DOCTYPE tt [<!ENTITY a "b">]>' + ttml(""))
