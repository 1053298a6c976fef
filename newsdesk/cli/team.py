"""`newsdesk team`."""

import argparse

import msgspec

from newsdesk.cli.options import add_project_argument
from newsdesk.core.errors import NewsdeskError
from newsdesk.core.length import Length


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_argument(parser)
    parser.add_argument("--blind", action=argparse.BooleanOptionalAction, help="start everybody in blind mode")
    parser.add_argument(
        "--share-stories", action=argparse.BooleanOptionalAction, help="let blind coders take the team's stories"
    )
    parser.add_argument("--double-code", type=_share, metavar="20%", help="set aside that share of the broadcasts")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> None:
    from newsdesk.project.project import Project
    from newsdesk.workflows.teams import coders, set_rules

    project = Project.open(arguments.project)
    rules = set_rules(
        project, blind=arguments.blind, share_stories=arguments.share_stories, double_coding=arguments.double_code
    )
    names = project.broadcast_ids()
    drawn = {name: coders(project.work(name), project.variables) for name in names if rules.sets_aside(name)}
    if arguments.json:
        fields = {
            "blind": rules.blind,
            "share_stories": rules.share_stories,
            "double_coding": rules.double_coding,
            "set_aside": drawn,
        }
        print(msgspec.json.encode(fields).decode())
        return
    print(f"Blind mode: {'the rule' if rules.blind else 'up to each annotator'}")
    print(f"In blind mode the team's stories are {'shared' if rules.share_stories else 'hidden'}")
    print(f"Set aside for double coding: {100 * rules.double_coding:g}%, {len(drawn)} of {len(names)}")
    for name, who in drawn.items():
        print(f"  {name}: {', '.join(who) or 'nobody yet'}")


def _share(text: str) -> float:
    try:
        return 0.0 if text.strip(" %") == "0" else Length.top(text).amount
    except NewsdeskError as error:
        raise argparse.ArgumentTypeError(f"{text!r} is not a share: write it as 20%, from 0% to 100%") from error
