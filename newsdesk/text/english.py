"""English words that carry no news, and plurals and capitals for messages."""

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


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters as they are."""
    return text[:1].upper() + text[1:]
