"""Train every step of the pipeline in turn, over all the broadcasts at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from threadpoolctl import threadpool_limits

from newsdesk.core.broadcast import Broadcast, Kind
from newsdesk.core.progress import Progress
from newsdesk.models.cotraining import co_tutor
from newsdesk.models.experts import Expert, Panel
from newsdesk.models.language import language_of
from newsdesk.models.lessons import Learned, Lesson, assign_folds, is_teachable, learn_table, learn_words
from newsdesk.models.lexicon import Bags
from newsdesk.models.pipeline import STEPS, Examination, Findings, Question, Task, examine
from newsdesk.models.reading import Array
from newsdesk.models.targets import row_weights, targets

TREES = 100
# Co-training is kept only if it lowers the held-out loss by this share.
_CO_TRAINING_GAIN = 0.01
_DOING = {"role": "roles", "speaker_role": "roles", "opening": "stories", "filler": "stories", "rank": "the ranking"}


@dataclass
class Training:
    panel: Panel
    # For each broadcast, what experts that had not seen its fold made of it.
    held_out: dict[int, Findings] = field(default_factory=dict)
    # None where there was no unmarked broadcast to try it on.
    co_trained: bool | None = None


@dataclass
class _Pupil:
    index: int
    broadcast: Broadcast
    language: str
    weight: float
    examination: Examination
    question: Question


def train_panel(
    broadcasts: Sequence[Broadcast],
    base: Panel | None,
    progress: Progress,
    weights: Sequence[float] | None = None,
    trees: Mapping[Task, int] | None = None,
) -> Training:
    """Experts for every step that has labels, on top of `base`. `weights` says how much each broadcast counts."""
    training = Training(Panel(base=base))
    pupils = []
    for index, broadcast in enumerate(broadcasts):
        if broadcast.turns:
            marked = any(turn.label(Kind.SUMMARY) is not None for turn in broadcast.turns)
            examination = examine(broadcast, read=True, listen=marked)
            weight = weights[index] if weights else 1.0
            pupils.append(_Pupil(index, broadcast, language_of(broadcast), weight, examination, next(examination)))
    # The matrices are small: more threads would only spin, and take the core that the window needs.
    with threadpool_limits(1):
        for done, (step, task) in enumerate(STEPS.items()):
            progress(f"Learning {_DOING[task]}", done / len(STEPS))
            asking = [pupil for pupil in pupils if pupil.index not in training.held_out and pupil.question.step == step]
            for pupil, answer in zip(
                asking, _teach(step, asking, training, (trees or {}).get(task, TREES)) if asking else (), strict=True
            ):
                try:
                    pupil.question = pupil.examination.send(answer)
                except StopIteration as finished:
                    training.held_out[pupil.index] = finished.value
    return training


def _teach(step: str, pupils: Sequence[_Pupil], training: Training, trees: int) -> list[Array]:
    """Add the step's expert to the panel, if there are labels for one, and answer each pupil's question."""
    panel = training.panel
    priors = [panel.answer(pupil.question, pupil.language) for pupil in pupils]
    classes = [targets(STEPS[step], pupil.question.reading) for pupil in pupils]
    if not is_teachable(np.concatenate(classes)):
        return priors
    sizes = [len(each) for each in classes]
    lesson = Lesson(
        np.concatenate(classes),
        np.concatenate([pupil.weight * row_weights(STEPS[step], pupil.question.reading) for pupil in pupils]),
        assign_folds([pupil.broadcast.date or f"#{pupil.index}" for pupil in pupils], classes),
        np.concatenate(priors),
        informed=step == "sound.rank" or any(panel.qualified(step, pupil.language) for pupil in pupils),
    )
    learned = _learn([pupil.question for pupil in pupils], lesson, training, trees)
    if learned is None:
        return priors
    languages = frozenset(pupil.language for pupil, each in zip(pupils, classes, strict=True) if each.max() >= 0)
    panel.experts[step] = Expert(learned.predictor, learned.trust, learned.scale, languages)
    return np.split(learned.held_out, np.cumsum(sizes)[:-1])


def _learn(questions: Sequence[Question], lesson: Lesson, training: Training, trees: int) -> Learned | None:
    if bags := [each.inputs for each in questions if isinstance(each.inputs, Bags)]:
        return learn_words(bags, lesson)
    tables = [each.inputs for each in questions if not isinstance(each.inputs, Bags)]
    learned = learn_table(tables, lesson, trees)
    if questions[0].lexical and (lesson.folds < 0).any():
        tutored = learn_table(tables, lesson, trees, co_tutor(tables, questions[0].lexical, lesson))
        training.co_trained = tutored.loss < (1 - _CO_TRAINING_GAIN) * learned.loss
        return tutored if training.co_trained else learned
    return learned
