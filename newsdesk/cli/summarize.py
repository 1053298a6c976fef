"""`newsdesk summarize`."""

from argparse import ArgumentParser, Namespace

from newsdesk.cli.options import Reporter, add_summary_options, route_options
from newsdesk.core.errors import NewsdeskError


def add_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("what to save (with none of these, the script is printed)")
    group.add_argument(
        "-o",
        "--output",
        action="append",
        default=[],
        metavar="FILE",
        help="sound (.mp3 .m4a .wav .flac), video (.mp4), a web page (.html), the script (.txt .vtt .srt) or "
        "a timeline for an editing program (.otio .edl); may be repeated",
    )
    group.add_argument("--cues", metavar="FILE", help="the cuts in source time, as .json or .csv")
    group.add_argument("--labels", metavar="FILE", help="the cuts as Audacity labels over the original recording")
    group.add_argument("--clips", metavar="FOLDER", help="the summary's soundbites, each as a named WAV")
    group.add_argument("--soundbites", action="store_true", help="take every soundbite, in place of a summary")
    group.add_argument("--saved", metavar="NAME", help="that saved summary or digest of --project, in place of inputs")
    add_summary_options(parser, needs_inputs=False)


def run(arguments: Namespace) -> None:
    from newsdesk.summary.export.script import describe, script
    from newsdesk.workflows.analysis.summarize import summarize

    if arguments.marked and arguments.soundbites:
        raise NewsdeskError("choose --marked or --soundbites, not both")
    with Reporter() as reporter:
        summary = summarize(
            arguments.inputs,
            arguments.output,
            selection="marked" if arguments.marked else "soundbites" if arguments.soundbites else "model",
            saved=arguments.saved,
            cues=arguments.cues,
            labels=arguments.labels,
            clips=arguments.clips,
            **route_options(arguments),
            overwrite=arguments.overwrite,
            progress=reporter.progress,
            notify=reporter.notify,
        )
    saved = [*arguments.output, *filter(None, (arguments.cues, arguments.labels, arguments.clips))]
    print(f"{', '.join(saved)}: {describe(summary)}\n" if saved else script(summary), end="")
