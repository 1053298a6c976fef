"""`newsdesk train`."""

import argparse

from newsdesk.cli.options import Reporter, add_project_argument
from newsdesk.core.errors import NewsdeskError
from newsdesk.models.paper.settings import PaperSettings, add_paper_options, paper_settings
from newsdesk.models.registry import DEFAULT_MODEL, MODELS
from newsdesk.text.english import plural

_SCORE_NAMES = {
    "summary_score": "summary score",
    "soundbite_f1": "soundbite F1",
    "role_accuracy": "role accuracy",
    "boundary_f1": "story-boundary F1",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_argument(parser)
    parser.add_argument(
        "--from-scratch",
        action=argparse.BooleanOptionalAction,
        help="train without the starter models (default: as the project's settings say, at first no)",
    )
    parser.add_argument(
        "--model",
        type=str.lower,
        choices=MODELS,
        help="default: paper if any of its options is given; otherwise it is trained when first used",
    )
    add_paper_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from newsdesk.project.project import Project
    from newsdesk.workflows.learning.train import train

    project = Project.open(arguments.project)
    with Reporter() as report:
        result = train(
            project,
            model=_chosen_model(arguments),
            from_scratch=arguments.from_scratch,
            paper=paper_settings(arguments, project.settings.paper),
            progress=report.progress,
            notify=report.notify,
        )
    basis = "from scratch" if result.from_scratch else "adapting the starter models"
    print(
        f"Run {result.name}: the {result.model} model, {basis}, on {plural(result.counts['broadcasts'], 'broadcast')}"
    )
    for name, score in result.scores.items():
        before = f"  (before: {result.scores_before[name]:.3f})" if name in result.scores_before else ""
        print(f"  held-out {_SCORE_NAMES[name]:<18}{score:.3f}{before}")
    for name, found in result.codes.items():
        beside = f"majority {found.baseline:.3f}; {plural(found.labels, 'label')}"
        print(f"  held-out accuracy of {name} {found.accuracy:.3f}  ({beside})")
    print("Now in use." if result.accepted else "Kept, but not in use.")


def _chosen_model(arguments: argparse.Namespace) -> str:
    """The one named, or else the one whose options were given."""
    named: str | None = arguments.model
    if all(getattr(arguments, option) is None for option in PaperSettings.__struct_fields__):
        return named or DEFAULT_MODEL
    takers = [spec.name for spec in MODELS.values() if spec.options_type is PaperSettings]
    if named and named not in takers:
        raise NewsdeskError(f"the papers' options do not apply to --model {named}")
    return named or takers[0]
