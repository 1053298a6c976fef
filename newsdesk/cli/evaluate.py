"""`newsdesk evaluate`."""

import argparse
import json
from pathlib import Path

from newsdesk.cli.options import Reporter, add_model_option, add_overwrite_option, add_project_argument
from newsdesk.cli.reading import add_layout_options, read_options
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.length import Length
from newsdesk.models.paper.settings import add_paper_options, paper_settings
from newsdesk.models.registry import MODELS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_argument(parser)
    parser.add_argument("--json", action="store_true", help="print JSON in place of tables")
    parser.add_argument("--from-scratch", action="store_true", default=None, help="without the starter models")
    add_model_option(parser, f"repeatable (default: {' and '.join(MODELS)})", action="append")
    files = "also score these files of another model's predictions, under the folder's name; repeatable"
    parser.add_argument("--predictions", type=Path, action="append", default=[], metavar="FOLDER", help=files)
    parser.add_argument("--top", metavar="10%", help="the share of the turns in a summary (default: as marked)")
    parser.add_argument("--experiments", action="store_true", help="add both papers' tables; takes minutes")
    parser.add_argument("--learning-curve", action="store_true", help="say whether more labelling will pay")
    parser.add_argument("--no-transcript", action="store_true", help="recognise no words for the experiments")

    add = parser.add_argument_group("holding out").add_mutually_exclusive_group().add_argument
    add("--folds", type=int, metavar="N", help="the most folds (default: 5, or 3 past 1,000 turns)")
    add("--test", action="append", default=[], metavar="ID|DATE", help="test on this and train on the rest; repeatable")

    add = parser.add_argument_group("reports").add_argument
    formats = ".html, .csv or .json; repeatable"
    add("-o", "--output", type=Path, action="append", default=[], metavar="FILE", help=formats)
    groups = "list the errors by speaker, broadcast, story, length, outlet or a variable; repeatable"
    add("--by", action="append", default=[], metavar="WHAT", help=groups)
    add("--errors", type=Path, metavar="FILE.csv", help="every error, with its verdict")
    add_overwrite_option(parser)

    group = parser.add_argument_group("training runs, in place of an evaluation")
    add = group.add_mutually_exclusive_group().add_argument
    add("--runs", action="store_true", help="list them")
    add("--compare", nargs=2, metavar="RUN", help="what the second fixed and broke, and whether by chance")
    add("--name-run", nargs=2, metavar=("RUN", "NAME"), help="name it, and keep it; a name serves as a RUN")
    add("--return-to", metavar="RUN", help="put it to use again")
    add_paper_options(parser)
    add_layout_options(parser, "reading the predictions")


def run(arguments: argparse.Namespace) -> None:
    if arguments.runs or arguments.compare or arguments.name_run or arguments.return_to:
        _manage_runs(arguments)
        return
    from newsdesk.evaluation.errors.slices import check_grouping
    from newsdesk.project.project import Project
    from newsdesk.speech.settings import SpeechSettings
    from newsdesk.workflows.learning.evaluate import check_report_paths, evaluate, write_report

    project = Project.open(arguments.project)
    check_report_paths(project, arguments.output, arguments.errors, overwrite=arguments.overwrite)
    for by in arguments.by:
        check_grouping(by, project.variables)
    with Reporter() as report:
        evaluation = evaluate(
            project,
            models=arguments.model or list(MODELS),
            predictions=arguments.predictions,
            reading=read_options(arguments),
            from_scratch=arguments.from_scratch,
            paper=paper_settings(arguments, project.settings.paper),
            folds=arguments.folds,
            test=arguments.test,
            seed=arguments.seed or 0,
            top=_top(arguments),
            experiments=arguments.experiments,
            learning_curve=arguments.learning_curve,
            speech=SpeechSettings(transcript=not arguments.no_transcript),
            progress=report.progress,
            notify=report.notify,
        )
        if arguments.json:
            for note in evaluation.notes:
                report.notify(note)
    evaluation.groupings = arguments.by
    for path in arguments.output:
        write_report(evaluation, path, overwrite=arguments.overwrite)
    if arguments.errors:
        write_report(evaluation, arguments.errors, errors_only=True, overwrite=arguments.overwrite)
    print(json.dumps(evaluation.as_dict()) if arguments.json else evaluation.as_text())


def _top(arguments: argparse.Namespace) -> float | None:
    return Length.top(arguments.top).amount if arguments.top else None


def _manage_runs(arguments: argparse.Namespace) -> None:
    from msgspec import to_builtins

    from newsdesk.evaluation.scoring.splits import Method
    from newsdesk.workflows.learning.runs import compare_runs, name_run, return_to_run, runs_table

    if arguments.output or arguments.errors:
        raise NewsdeskError("-o and --errors write an evaluation; for runs, redirect what --json prints")
    if arguments.predictions:
        raise NewsdeskError("--predictions are scored in an evaluation, and not beside runs")
    project, pair = arguments.project, arguments.compare
    method = Method(arguments.folds, tuple(arguments.test), arguments.seed or 0, _top(arguments))
    with Reporter() as report:
        if arguments.name_run:
            name_run(project, *arguments.name_run)
        if arguments.return_to:
            return_to_run(project, arguments.return_to, notify=report.notify)
        result = compare_runs(project, *pair, method=method, progress=report.progress) if pair else runs_table(project)
    print(json.dumps(to_builtins(result)) if arguments.json else result.as_text())
