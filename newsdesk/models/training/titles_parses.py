"""The parse trees from which the title network learns grammar. They are stored, so that training needs no parser.

To parse new programmes, install spaCy and the pipelines named here, and run this module.
"""

import gzip
import os
import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import msgspec

from newsdesk.models.default.decode.title_words import TitleWord, title_words
from newsdesk.models.training.corpus import CORPUS, Programme, read_corpus

_PARSES = CORPUS / "titles-parses.json.gz"
_PIPELINES = {
    "en": "en_core_web_sm",
    "de": "de_core_news_sm",
    "es": "es_core_news_md",
    "fr": "fr_core_news_md",
    "zh": "zh_core_web_sm",
}
# Relations, in the schemes of all those pipelines.
_SUBJECTS = {"nsubj", "nsubjpass", "nsubj:pass", "csubj", "sb"}
_COMPLEMENTS = {"pobj", "pcomp", "attr", "acomp", "nk", "oc", "pd"}
_OBJECTS = {"dobj", "obj", "oa", "oprd", "xcomp", "ccomp", "oc", "pd", "attr", "obl:arg"}
_PARTICLES = {"case", "mark", "cp", "pm", "cc", "prt", "svp", "neg", "fixed", "flat", "flat:name", "quantmod"}
_NAMES = {"ORG", "GPE", "LOC", "FAC", "EVENT", "NORP", "LAW", "WORK_OF_ART", "MISC", "MONEY", "PERCENT", "CARDINAL"}
_OF = {"of", "de", "del", "du", "des"}


class Parse(NamedTuple):
    """For each of a sentence's `title_words`:"""

    # how far ahead its head is, or 0 for the root;
    head: list[int]
    # whether its head cannot do without it, and whether it is its head's subject.
    needed: list[bool]
    subject: list[bool]


def parse_of(text: str) -> Parse | None:
    return _parses().get(_key(text))


@cache
def _parses() -> dict[int, Parse]:
    return msgspec.json.decode(gzip.decompress(_PARSES.read_bytes()), type=dict[int, Parse])


def _key(text: str) -> int:
    return crc32(" ".join(word.text for word in title_words(text)).encode())


def write_parses(programmes: Sequence[Programme]) -> None:
    import spacy

    parses: dict[int, Parse] = {}
    for language, name in _PIPELINES.items():
        pipeline = spacy.load(name, exclude=["lemmatizer"])
        if language == "zh":  # Its words are cut already.
            pipeline.tokenizer = spacy.tokenizer.Tokenizer(pipeline.vocab, suffix_search=re.compile(r"\W$").search)
        texts = sorted({text for each in programmes if each.language == language for text in _telling(each)})
        sentences = [title_words(text) for text in texts]
        docs = pipeline.pipe((" ".join(word.text + word.pause for word in words) for words in sentences), batch_size=32)
        parses |= {_key(text): _parse(doc, words) for text, words, doc in zip(texts, sentences, docs, strict=True)}
    _PARSES.write_bytes(gzip.compress(msgspec.json.encode(parses), mtime=0))


def _telling(programme: Programme) -> Iterable[str]:
    """The sentences from which titles are likeliest to come."""
    for story in programme.stories:
        start, end = story.spans[0]
        for number in start, min(start + 1, end), *(first for first, _ in story.core):
            yield programme.sentences[number][3]


def _parse(doc: Any, words: Sequence[TitleWord]) -> Parse:
    heads, needed, subject = _tree(doc)
    ends = list(accumulate(len(word.text + word.pause) + 1 for word in words))
    word_of = [sum(end <= token.idx for end in ends) for token in doc]
    parse = Parse([0] * len(words), [False] * len(words), [False] * len(words))
    for token, word in enumerate(word_of):
        if word_of[heads[token]] != word and not doc[token].is_punct:
            parse.head[word] = word_of[heads[token]] - word
            parse.needed[word], parse.subject[word] = needed[token], subject[token]
    return parse


def _tree(doc: Any) -> Parse:
    """In one scheme, in which content words and surnames are heads. Here a head is a token's number."""
    heads, subject = [token.head.i for token in doc], [token.dep_ in _SUBJECTS for token in doc]
    needed = [token.dep_ in _SUBJECTS | _OBJECTS | _PARTICLES or token.tag_ == "TO" for token in doc]
    for token in doc:
        at, head = token.i, token.head
        is_surname = token.dep_.startswith("flat") and token.ent_type_ == "PER"
        is_content = token.dep_ in _COMPLEMENTS and head.pos_ in ("ADP", "AUX") and token.pos_ not in ("DET", "ADP")
        if is_surname or (is_content and not (token.dep_ == "nk" and token != list(head.children)[-1])):
            old, above = heads[at], heads[heads[at]]
            heads = [at if each == old else each for each in heads]
            heads[old], heads[at] = at, at if above == old else above
            needed[at], subject[at] = needed[old], subject[old]
            needed[old], subject[old] = head.pos_ == "ADP", False
        elif token.dep_ == "conj" and (joiners := [each.i for each in head.rights if each.dep_ == "cc"]):
            heads[joiners[-1]] = at
    for token in doc:
        head = doc[heads[token.i]]
        needed[token.i] |= token.ent_type_ in _NAMES and token.ent_type_ == head.ent_type_ and token.pos_ != "DET"
        needed[head.i] |= token.lower_ in _OF
    return Parse(heads, needed, subject)


if __name__ == "__main__":
    write_parses([each for each in read_corpus(Path(os.environ["NEWSDESK_DATA"])) if not each.has_only_spans])
