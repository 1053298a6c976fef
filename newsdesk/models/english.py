"""English turns of phrase that every newsroom uses. They carry over to broadcasters that no model has heard."""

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
        reporting, desk, newsroom, weather center, has the story, has more, is following, been following, is covering,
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

_COMMON = """a about above absolutely according across actually after again against ago ahead all almost along already
also although always am among an and another any anybody anyone anything are aren't around as ask asked at away back
bad be because become been before behind being believe best better between big bit both bring but by call called came
can can't cannot certainly come comes coming continue correspondent could couldn't course day days details did didn't
different do does doesn't doing don't done down during each earlier early either else end enough even ever every
everybody everyone everything exactly fact far feel few find first five for found four friday from get gets getting
give given go goes going gone gonna good got great guess guys had happen happened happening has hasn't have haven't
having he he'll he's hear heard hello help her here here's hey hi him himself his hour hours how however i i'd i'll i'm
i've if in including indeed inside instead into is isn't it it's its itself join joining joins just keep kind know
known last late later latest least left less let let's like likely little live long look looking looks lot lots made
make makes making many may maybe me mean means might minutes moment monday month months more morning most mr mrs ms
much must my near nearly need needs never new news newsroom next no none nor not nothing now number of off often oh ok
okay old on once one only onto or other others our out over own part people perhaps place point pretty probably put
question quite rather real really report reported reporter reporting reports right said same saturday saw say saying
says second see seeing seem seems seen set several shall she she's should show since six so some somebody someone
something soon sort start started still story such sunday sure take taken takes taking talk talked talking tell telling
than thank thanks that that's the their them themselves then there there's these they they'll they're they've thing
things think this those though thought three through thursday time times to today together told tonight too took toward
try trying tuesday turn two uh um under until up upon us use used very want wanted wants was wasn't watch way we we'll
we're we've wednesday week weeks welcome well went were weren't what what's whatever when where whether which while who
who's whole whom whose why will with within without won't work working would wouldn't wow yeah year years yes yesterday
yet you you'll you're you've your"""
# Words that say nothing of a story's subject.
COMMON_WORDS = frozenset(_COMMON.split())
