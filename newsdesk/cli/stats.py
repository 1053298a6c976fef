"""`newsdesk stats`."""

import argparse
from collections import defaultdict
from pathlib import Path

import msgspec

from newsdesk.cli.options import Reporter, add_overwrite_option, add_project_argument
from newsdesk.core.errors import NewsdeskError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_argument(parser)
    names = "speaker, role, story, broadcast, date, outlet or a variable; without it, -o and --json give every turn"
    parser.add_argument("--by", action="append", default=[], metavar="NAME[,NAME]", help=names)
    parser.add_argument("--json", action="store_true", help="print the rows as JSON")
    kinds = "a table (.csv, .tsv, .xlsx, .json) or a chart (.png, .svg)"
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help=f"write {kinds}")
    parser.add_argument(
        "--where", type=_pair, action="append", default=[], metavar="NAME=VALUE", help="count only those turns"
    )
    parser.add_argument("--annotator", metavar="NAME", help="whose turns and labels (default: the team's)")
    parser.add_argument("--use-model", action="store_true", help="let the model's labels stand in for what is uncoded")
    parser.add_argument("--chart", choices=("airtime", "lengths", "time"), default="airtime", help="which to write")
    parser.add_argument("--shares", action="store_true", help="chart each bar's shares, not its time")
    add_overwrite_option(parser)


def run(arguments: argparse.Namespace) -> None:
    from newsdesk.evaluation.statistics.bars import Chart
    from newsdesk.project.project import Project
    from newsdesk.workflows.statistics.counting import Count, Question
    from newsdesk.workflows.statistics.tidy import count_everything, tidy_rows

    project, where = Project.open(arguments.project), defaultdict(list)
    for name, value in arguments.where:
        where[name].append(value)
    question = Question.parse(project, ",".join(arguments.by), where, arguments.annotator, arguments.use_model)
    if not ((by := question.by) or arguments.output or arguments.json):
        raise NewsdeskError("say what to count by, as in --by role,date; or write every turn with -o turns.csv")
    with Reporter() as report:
        if path := arguments.output:
            from newsdesk.workflows.statistics.files import save

            how = {"shares": arguments.shares, "overwrite": arguments.overwrite}
            save(project, question, path, Chart(arguments.chart), **how, progress=report.progress, notify=report.notify)
            if not arguments.json:
                print(path)
                return
        counting = Count if by else count_everything
        count = counting(project, question, progress=report.progress, notify=report.notify).understood()
    if arguments.json:
        print(msgspec.json.encode(count.rows() if by else tidy_rows(count)).decode())
    else:
        print(count.table().as_text())
    for note in () if path else count.notes():
        report.notify(note)


def _pair(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not (name.strip() and value.strip()):
        raise argparse.ArgumentTypeError(f"write {text[:40]!r} as NAME=VALUE, such as role=soundbite")
    return name, value.strip()
