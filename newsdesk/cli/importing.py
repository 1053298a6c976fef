"""`newsdesk import`."""

from argparse import ArgumentParser, Namespace

from newsdesk.cli.options import Reporter, add_project_argument
from newsdesk.cli.reading import add_reading_options, read_options


def add_arguments(parser: ArgumentParser) -> None:
    add_project_argument(parser)
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="a recording, a file of turns or a folder of them")
    parser.add_argument("--annotator", metavar="NAME", help="whose labels these are (default: yours)")
    parser.add_argument("--turns", metavar="FILE", help="the turns of a single recording")
    add_reading_options(parser)


def run(arguments: Namespace) -> int:
    from newsdesk.workflows.importing.batch import import_files

    with Reporter() as reporter:
        report = import_files(
            arguments.project,
            arguments.inputs,
            annotator=arguments.annotator,
            turns=arguments.turns,
            words=arguments.words,
            options=read_options(arguments),
            progress=reporter.progress,
            notify=reporter.notify,
        )
        for error in report.faults:
            reporter.notify(f"newsdesk: {error}")
    for entry in report.imported:
        print(entry)
    return 1 if report.faults else 0
