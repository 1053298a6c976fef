"""`newsdesk codebook`."""

import argparse
from pathlib import Path

from newsdesk.cli.options import Reporter, add_project_argument
from newsdesk.core.codebook import NEWS
from newsdesk.core.errors import NewsdeskError
from newsdesk.text.english import plural


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_argument(parser)
    parser.add_argument(
        "file",
        type=Path,
        nargs="?",
        metavar="FILE",
        help="the codebook to set, as JSON; without it, print the project's",
    )
    parser.add_argument("--news", action="store_true", help="set the ready-made one: section, source type and tone")
    parser.add_argument(
        "--remove", action="store_true", help="set aside the labels that the new codebook has no place for"
    )


def run(arguments: argparse.Namespace) -> None:
    from newsdesk.formats.json.codebook_json import codebook_text
    from newsdesk.project.project import Project
    from newsdesk.workflows.codebook import set_codebook

    if arguments.file and arguments.news:
        raise NewsdeskError("give either a FILE or --news")
    if not (source := NEWS if arguments.news else arguments.file):
        print(codebook_text(Project.open(arguments.project, read_only=True).codebook), end="")
        return
    with Reporter() as report:
        variables = set_codebook(arguments.project, source, removing=arguments.remove, notify=report.notify).variables
    print(f"The codebook of {arguments.project} has {plural(len(variables), 'variable')}")
    for each in variables:
        kind = plural(len(each.values), "value") if each.values else "a number" if each.is_number else "free text"
        print(f"  {each.name}: {kind}, for each {each.unit.value}")
