"""English turns of phrase that every newsroom uses. They carry over to broadcasters that no model has heard."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

PHRASES = {
    "teaser": """coming up, still ahead, still to come, straight ahead, just ahead, up next, after the break,
        after this, when we come back, when we return, stay with us, stay tuned, right back, in a moment,
        in just a moment, later in, later this hour, we'll tell you, we will tell you, we'll have, we will have,
        we'll show you, we'll hear, find out, in a few minutes, moments away, headlines, main story, main stories,
        top story, top stories, don't go, also ahead, the details, shortly, quick break""",
    "promise": """coming up, still ahead, still to come, straight ahead, just ahead, up next, after the break,
        when we come back, when we return, in a moment, and later, later in the, also ahead, stay with us, stay tuned,
        you're listening to, you are listening to, you're watching""",
    "greeting": """good morning, good evening, good afternoon, good night, hello, hi everybody, hi everyone,
        welcome back, you're listening, you are listening, you're watching, you are watching, thanks for watching,
        thanks for listening, that's the news, that's all, that's it for, o'clock, top of the hour, bottom of the hour,
        i'm, our website""",
    "advert": """brought to you by, sponsored by, support comes from, message comes from, our sponsor, terms apply,
        conditions apply, call now, order now, order today, call today, limited time, free trial, free shipping,
        promo code, offer ends, ask your doctor, side effects may, while supplies last, money back, your local dealer,
        percent off, sign up today, learn more at, member fdic, visit us, shop now, in stores now,
        this program comes from""",
    "thanks": "thanks, thank you, appreciate it, appreciate that, my pleasure, you're welcome, you bet",
    "guest": "for having me, to be here, to be with you, my pleasure, good question, great question",
    "hosting": """for joining us, for being with us, for being here, for your time, for talking, for speaking,
        for coming, to have you, welcome to the program, welcome to the show, sir, ma'am, good luck, on the phone,
        by phone, by telephone, on the line, our guest, my guest, joined by, spoke with, talked with, i asked,
        interview with""",
    "staff": """correspondent, reporter, editor, meteorologist, our own, our senior, our chief, our very own, reports,
        reporting, editor, newsroom, weather center, has the story, has more, is following, been following, is covering,
        been covering, is tracking, been tracking, is watching, been watching, check in, check back, keep us posted,
        keep us updated, standing by, is live, live from, live in, live at, for us, from member station""",
    "outsider": """professor, director, author, former, attorney, lawyer, spokesman, spokeswoman, spokesperson, mayor,
        senator, governor, congressman, congresswoman, secretary, minister, ambassador, lieutenant, sergeant, sheriff,
        captain, colonel, chairman, president of, head of, founder, fellow, institute, university, expert, analyst,
        strategist, economist, adviser, advisor, resident, mr, mrs, ms, council, his book, her book, new book""",
    "staff_title": "correspondent, reporter, editor, meteorologist, colleague, our, our own",
    "network": """cnn, npr, bbc, voa, abc, nbc, cbs, msnbc, cnbc, pbs, cbc, itv, itn, rte, rnz, sbs, ap, reuters,
        bloomberg, fox news, sky news, al jazeera, associated press, eyewitness news, action news""",
    "handoff": """reports, has more, has the story, has the latest, has the details, has this report, joins us,
        joining us, joins me, joining me, is live, live from, live in, live at, our correspondent, correspondent,
        reporter, explains, takes a look, standing by, with more, with the latest, more from, let's go to,
        let's bring in, with us now""",
    "signoff": "reporting, back to you, for us, news, that report, reporting from",
    "clip": """take a listen, listen to, had to say, here's what, here is what, let's listen, take a look,
        told reporters, spoke to, spoke with, spokesman, spokeswoman, spokesperson""",
    "attribution": """says, said, say, according to, officials, authorities, police, announced, reported, told,
        confirmed, warned, accused, investigators, prosecutors""",
    "event": """killed, dead, died, injured, arrested, charged, attack, crash, fire, court, judge, vote, voted,
        election, president, minister, government, troops, percent, million, billion, agreed, launched, won, ruled,
        approved""",
    "date": """today, tonight, yesterday, overnight, this morning, last night, this week, this afternoon, monday,
        tuesday, wednesday, thursday, friday, saturday, sunday""",
    "shift": """abroad, sport, closer to home, to politics, to business, now with, now the, meanwhile, in other news,
        elsewhere, turning to, turn to, turning now, now to, and finally, finally, also today, also tonight, in sport,
        in sports, in business, overseas, breaking news, just in, developing story, moving on, move on, let's talk,
        to tell you about, an update, a new, on wall street, the weather, the forecast""",
    "self": "i, me, my, i've, i'd, i'll, myself",
    "we": "we, our, us, we're, we've, we'll",
    "you": "you, your, you're, you've",
    "hesitation": """you know, i mean, i think, um, uh, kind of, sort of, like, really, just, gonna, actually, i guess,
        very""",
    "reply": "yes, yeah, no, ok, okay, right, oh, wow, sure, absolutely, exactly, all right, well, hey, hi",
    "question": """do you, did you, are you, can you, have you, would you, what do, what is, what are, what's, how do,
        how does, how did, how much, is there, is it, tell us, tell me, why, what about""",
    "back_reference": """he, she, they, it, that, those, these, his, her, their, but, so, because, he's, she's,
        they're, it's, that's""",
    "perfect": "has, have, is to, are to",
    "article": "a, an",
    "definite": "the, of, in",
}
NETWORKS = frozenset(name for name in map(str.strip, PHRASES["network"].split(",")) if " " not in name)


def find_phrases(words: list[str]) -> Iterator[tuple[str, int]]:
    """The kind of each stock phrase among `words_of` a text, and the place of its first word."""
    index = _by_first_word()
    for place, word in enumerate(words):
        for phrase, kind in index.get(word, ()):
            if words[place : place + len(phrase)] == phrase:
                yield kind, place


@cache
def _by_first_word() -> dict[str, list[tuple[list[str], str]]]:
    index = defaultdict(list)
    for kind, phrases in PHRASES.items():
        for phrase in map(str.split, phrases.split(",")):
            index[phrase[0]].append((phrase, kind))
            if phrase[0] in NETWORKS:
                index[f"{phrase[0]}'s"].append(([f"{phrase[0]}'s"], kind))
    return dict(index)
