"""`newsdesk convert`."""

from argparse import ArgumentParser, Namespace

from newsdesk.cli.options import Reporter, add_overwrite_option
from newsdesk.cli.reading import add_reading_options, read_options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help="a file of turns, or a recording with one beside it")
    parser.add_argument(
        "output",
        metavar="OUTPUT",
        help="ends in .json, .eaf, .TextGrid, .rttm, .vtt, .srt, .txt (Audacity labels), .csv, .tsv or .xlsx",
    )
    parser.add_argument(
        "--format", metavar="FORMAT", help="the format to write, whatever OUTPUT ends in, such as label-studio"
    )
    parser.add_argument("--turns", metavar="FILE", help="take the turns from this file, and the words from INPUT")
    add_reading_options(parser)
    add_overwrite_option(parser)


def run(arguments: Namespace) -> None:
    from newsdesk.workflows.convert import convert

    written = convert(
        arguments.input,
        arguments.output,
        format=arguments.format,
        overwrite=arguments.overwrite,
        turns=arguments.turns,
        words=arguments.words,
        options=read_options(arguments),
        notify=Reporter().notify,
    )
    print(*written, sep="\n")
