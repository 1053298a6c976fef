"""Small made-up broadcasts for the models' tests."""

from random import Random

from newsdesk.core.broadcast import Broadcast, Role, Turn, with_ids

FLOOD = (
    "Floods have forced two thousand people from their homes in Lindale after the river burst its banks overnight. "
    "Officials say the flood water in Lindale is still rising, and the river may not peak until Friday."
)
FLOOD_REPORT = (
    "The river is now a mile wide here in Lindale. Crews have spent the night taking families out of flooded homes by "
    "boat, and the council says the flood defences failed in three places. Jane Doe, BBC News, Lindale."
)
BANK = (
    "The central bank has raised interest rates by half a point, the third rise this year. The bank's governor said "
    "that inflation remained too high, and warned that interest rates could rise again before the summer."
)
BANK_CLIP = "Well, I think, you know, it's going to be really hard for us. I just don't know how we'll pay my mortgage."
TRIAL = (
    "A former surgeon has been jailed for twelve years for fraud at a private clinic. The court heard that the surgeon "
    "billed patients for operations that never took place, and the judge called the fraud cynical."
)


def spoken(*lines, language="en"):
    """A broadcast from (speaker, text) pairs, timed at a newsreader's pace."""
    turns, time = [], 0.0
    for speaker, text in lines:
        end = time + len(text.split()) / 2.7
        turns.append(Turn(round(time, 2), round(end, 2), speaker, text))
        time = end + 0.3
    return Broadcast("spoken", with_ids(turns), language)


def bulletin():
    return spoken(
        ("A", "Good evening, I'm Maria Stone."),
        ("A", f"{FLOOD} Our correspondent Jane Doe reports."),
        ("B", FLOOD_REPORT),
        ("A", BANK),
        ("C", BANK_CLIP),
        ("A", f"Mortgage lenders are expected to pass on the higher interest rates within days. {TRIAL}"),
    )


def meeting(seed, *, language="xx", labelled=True, date=None):
    """Nothing like news: an invented language, and the summary is the short turns that hold the word "decidu"."""
    random = Random(seed)
    turns, time = [], 0.0
    for item in range(6):
        subject = [f"{'bdfgkl'[item]}{vowel}ru{end}" for vowel in "aeiou" for end in "mn"]
        decision = random.randrange(2, 8)
        for place in range(8):
            speaker = random.choice("PQR") if place else "chair"
            words = random.choices([*subject, "la", "ke", "ni"], k=random.randint(8, 50))
            if place == decision:
                words = ["ni", "decidu", *words[:8]]
            role = Role.SOUNDBITE if place else Role.ANCHOR
            text = " ".join(words if place else ["sekva", "punkto", *words]) + "."
            turns.append(Turn(time, time + len(words) / 2.5, speaker, text, role, f"item {item}", place == decision))
            time = turns[-1].end + 0.2
    broadcast = Broadcast(f"meeting-{seed}", with_ids(turns), language, date)
    return broadcast if labelled else broadcast.unlabelled()


def marked_share(suggestions, broadcast):
    """The share of the marked turns that are among as many of the highest scores."""
    marked = {index for index, turn in enumerate(broadcast.turns) if turn.summary}
    best = sorted(range(len(suggestions)), key=lambda index: -suggestions[index].score)[: len(marked)]
    return len(marked.intersection(best)) / len(marked)
