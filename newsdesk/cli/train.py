"""`newsdesk train`."""

import argparse

from newsdesk.cli.options import Reporter, add_project_argument
from newsdesk.core.errors import NewsdeskError
from newsdesk.models.model import MODEL_NAMES
from newsdesk.models.paper.settings import add_paper_options, paper_settings

_MEASURES = {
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
        choices=MODEL_NAMES,
        help="default: paper if any of its options is given; otherwise it is trained when first used",
    )
    add_paper_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from newsdesk.project.project import Project
    from newsdesk.workflows.train import train

    project = Project.open(arguments.project)
    paper = paper_settings(arguments, project.settings.paper)
    for_paper = any(getattr(arguments, name) is not None for name in paper.__struct_fields__)
    if for_paper and arguments.model == "default":
        raise NewsdeskError("the papers' options do not apply to --model default")
    with Reporter() as report:
        result = train(
            project,
            model=arguments.model or ("paper" if for_paper else "default"),
            from_scratch=arguments.from_scratch,
            paper=paper,
            progress=report.progress,
            notify=report.notify,
        )
    basis = "from scratch" if result.from_scratch else "adapting the starter models"
    count = result.counts["broadcasts"]
    print(f"Run {result.name}: the {result.model} model, {basis}, on {count} broadcast{'s' * (count != 1)}")
    for name, score in result.scores.items():
        before = f"  (before: {result.scores_before[name]:.3f})" if name in result.scores_before else ""
        print(f"  held-out {_MEASURES[name]:<18}{score:.3f}{before}")
    if result.co_trained is not None:
        print(
            f"  co-training on unmarked broadcasts {'helped' if result.co_trained else 'did not help, and is unused'}"
        )
    print("Now in use." if result.accepted else "Kept, but not in use.")
