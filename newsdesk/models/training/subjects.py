"""Rebuild the subjects' weights from the data in NEWSDESK_DATA: `python -m newsdesk.models.training.subjects`."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
from scipy.sparse import hstack
from sklearn.linear_model import LogisticRegression

from newsdesk.models.codes.passages import Passage, passage
from newsdesk.models.codes.subjects import SUBJECT_WEIGHTS, Background, Subjects, embedded
from newsdesk.models.codes.units import CODES_BASIS
from newsdesk.models.default.features.columns import directions
from newsdesk.models.encoder.stored import sentence_vectors
from newsdesk.models.encoder.weights import WIDTH
from newsdesk.models.training.corpus import CORPUS, Programme, covered, read_corpus
from newsdesk.models.weights_file import write_weights

_ENCODED_SENTENCES, _FEWEST_STORIES = 8, 4
_INVERSE_PENALTY, _TERM_SCALE = 3.0, 2.0


class _Labels(msgspec.Struct):
    # What each subject's key stands for; and by programme, the keys of its stories, parted by spaces.
    subjects: dict[str, str]
    stories: dict[str, str]


def train_subjects(programmes: Sequence[Programme]) -> Subjects:
    labels = msgspec.json.decode((CORPUS / "subjects.json").read_bytes(), type=_Labels)
    labelled = [each for each in programmes if each.id in labels.stories and not each.has_only_spans]
    passages = [story for each in labelled for story in _stories(each)]
    keys = list(labels.subjects)
    answers = np.array([keys.index(key) for each in labelled for key in labels.stories[each.id].split()])
    counts = Counter(term for each in passages for term in each.terms)
    terms = sorted(term for term, count in counts.items() if count >= _FEWEST_STORIES)
    rarity = np.log(len(passages) / (1 + np.array([counts[term] for term in terms]))).astype(np.float16)
    mean = np.mean([each.meaning for each in passages], axis=0)
    background = Background(mean, np.array(terms, np.int32), rarity, float(np.log(len(passages) / 2)))
    meanings = background.meanings(passages)
    rows = hstack([meanings, _TERM_SCALE * background.term_rows(passages)[:, terms]], "csr")
    fitted = LogisticRegression(C=_INVERSE_PENALTY, max_iter=500).fit(rows, answers)
    of_meaning, of_terms = np.split(fitted.coef_.T, [2 * WIDTH])
    return Subjects(
        background,
        list(labels.subjects.values()),
        of_meaning.astype(np.float16),
        # Rounded, they pack into a third of the space.
        (_TERM_SCALE * of_terms).round(2).astype(np.float16),
        fitted.intercept_.astype(np.float32),
        np.array(list(map(embedded, labels.subjects.values()))),
        directions(np.array([meanings[answers == number, -WIDTH:].mean(axis=0) for number in range(len(keys))])),
    )


def _stories(programme: Programme) -> list[Passage]:
    stories = [[programme.sentences[index][3] for index in covered(story.spans)] for story in programme.stories]
    leads = [sentences[:_ENCODED_SENTENCES] for sentences in stories]
    vectors = sentence_vectors(f"{programme.id} leads", [text for lead in leads for text in lead])
    return list(map(passage, stories, np.split(vectors, np.cumsum(list(map(len, leads))))))


if __name__ == "__main__":
    write_weights(SUBJECT_WEIGHTS, CODES_BASIS, train_subjects(read_corpus(Path(os.environ["NEWSDESK_DATA"]))))
