"""The command line of `mrskel run`, and its help."""

import argparse
import csv
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from mrskel.command.applications import APPLICATIONS, CLUSTERS
from mrskel.command.formats import FORMATS
from mrskel.command.request import ROWS_SHOWN
from mrskel.runtime.options import BACKENDS, COLLECTORS, Options, did_you_mean
from mrskel.runtime.sizes import as_bytes
from mrskel.stores import STORES

_RUN_OPTIONS = tuple(Options.__annotations__)
_OWN_FLAGS = sorted({flag for each in APPLICATIONS.values() for flag in each.flags})
_KEYWORD = "|".join([*_RUN_OPTIONS, *_OWN_FLAGS])
_SETTING = re.compile(rf"""(?<![^ ])({_KEYWORD})=('[^']*'|"[^"]*"|\w*)""")
_SUBJECT = re.compile(rf"^({_KEYWORD})(?= must | is empty)")

_DESCRIPTION = "Run an application on your files. APP is one of:\n\n" + "\n".join(
    f"  {name:19}{each.purpose}" for name, each in APPLICATIONS.items()
)
_EXAMPLES = """\
examples:
  mrskel run word_count emma.txt --top 5
  mrskel run word_count books --store phoenix --buckets 4096 -o counts.csv
  mrskel run inverted_index books --format json
  cat emma.txt | mrskel run string_match - --words love,money
  mrskel run histogram coffee.png
  mrskel run kmeans us_airports.csv -k 5 --columns longitude,latitude
  mrskel run linear_regression penguins.csv --columns flipper_length_mm,body_mass_g"""


class UsageError(ValueError):
    """The command line is wrong, whatever the files hold."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message.rstrip('.')}. See mrskel run --help.")


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """The flags, checked as far as they can be with no file read."""
    parser = build_parser()
    is_mixable = "--" not in arguments  # argparse loses the "--" if it must mix flags and files
    flags = (parser.parse_intermixed_args if is_mixable else parser.parse_args)(arguments)
    for name in _OWN_FLAGS:
        if getattr(flags, name) is not None and name not in APPLICATIONS[flags.app].flags:
            parser.error(f"{flags.app} takes no {_flag(name)}")
    suffix = flags.output.suffix.lower()[1:] if flags.output else ""
    flags.format = flags.format or (suffix if suffix in FORMATS else "text")
    return flags


def run_options(flags: argparse.Namespace) -> dict[str, Any]:
    options = {name: value for name in _RUN_OPTIONS if (value := getattr(flags, name)) is not None}
    try:
        Options(**options)
    except ValueError as error:
        raise UsageError(str(error)) from None
    return options


def in_flags(message: str) -> str:
    """A message from the library, reworded for the command line.

    >>> in_flags("Pass header=False, or errors='replace', or choose with columns=.")
    "Pass --no-header, or --errors 'replace', or choose with --columns."
    """

    def as_flag(setting: re.Match[str]) -> str:
        name, value = setting.groups()
        if value in ("True", "False", ""):
            return _flag(f"no_{name}" if value == "False" else name)
        return f"{_flag(name)} {value}"

    return _SUBJECT.sub(lambda name: _flag(name[0]), _SETTING.sub(as_flag, message))


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="mrskel run",
        usage="mrskel run APP FILE... [OPTION ...]",
        description=_DESCRIPTION,
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("app", metavar="APP", type=_application, help="see above")
    parser.add_argument(
        "files", metavar="FILE", nargs="+", help="a file, a folder, or - for standard input"
    )
    _add_output(parser.add_argument_group("the answer").add_argument)
    _add_reading(parser.add_argument_group("reading files").add_argument)
    _add_settings(parser.add_argument_group("string_match and kmeans").add_argument)
    _add_run(parser.add_argument_group("the run (each is automatic unless given)").add_argument)
    return parser


def _add_output(add: Any) -> None:
    add("--format", choices=FORMATS, help="default: as the --output file ends, or else text")
    add("-o", "--output", metavar="FILE", type=_output, help="write the answer there")
    add(
        "--top",
        metavar="N",
        type=_top,
        help=f"rows, or 'all' (default: {ROWS_SHOWN} as text, else all)",
    )


def _add_reading(add: Any) -> None:
    add("--encoding", metavar="NAME", help="such as cp1252 (default: utf-8)")
    add("--errors", choices=("strict", "replace", "ignore"), help="for damaged bytes in a text")
    add("--columns", metavar="A,B", type=_list, action="extend", help="names, or positions from 0")
    add("--separator", metavar="SIGN", type=_separator, help="one of , ; | tab space")
    add("--decimal", metavar="SIGN", choices=(".", ","), help="a point or a comma")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row is headings")


def _add_settings(add: Any) -> None:
    add("--words", metavar="A,B", type=_list, action="extend", help="the words to look for")
    add("-k", "--clusters", dest="k", metavar="N", type=int, help=f"default: {CLUSTERS}")
    add("--max-iter", metavar="N", type=int, help="the most iterations")
    add("--tol", metavar="X", type=float, help="stop once the centres move less than this")
    add("--labels", action="store_true", default=None, help="give each point with its cluster")


def _add_run(add: Any) -> None:
    switch = argparse.BooleanOptionalAction
    add("--workers", metavar="N", type=int, help="threads or processes")
    add("--backend", choices=BACKENDS)
    add("--store", metavar="NAME", choices=["auto", *STORES], help=", ".join(STORES))
    add("--buckets", metavar="N", type=_buckets, help="a number, or 'keys'")
    add("--cache-slots", metavar="N", type=int, help="for the cached store")
    add("--chunks", metavar="N", type=int, help="the most map tasks")
    add("--key-pool", action=switch, help="keep each distinct key once")
    add("--bypass", action=switch, help="skip storing if all keys are distinct")
    add("--heap", metavar="SIZE", type=_heap, help="for intermediate data: 64MB, say, or inf")
    add("--young", metavar="SHARE", type=float, help="of the heap, such as 0.25")
    add("--collector", choices=COLLECTORS)
    add("--seed", metavar="N", type=int, help="for the first centres of kmeans")
    add("--progress", action=switch, help="show a bar")


def _flag(name: str) -> str:
    return "-k" if name == "k" else f"--{name.replace('_', '-')}"


def _application(text: str) -> str:
    if (name := text.lower().replace("-", "_")) not in APPLICATIONS:
        hint = did_you_mean(name, APPLICATIONS) or f" Choose from {', '.join(APPLICATIONS)}."
        raise argparse.ArgumentTypeError(f"there is no application {text!r}.{hint}")
    return name


def _output(text: str) -> Path | None:
    return None if text == "-" else Path(text).expanduser()


def _top(text: str) -> float:
    if text != "all" and not (text.isdecimal() and int(text)):
        raise argparse.ArgumentTypeError(f"must be 1 or more, or 'all', not {text!r}")
    return math.inf if text == "all" else int(text)


def _list(text: str) -> list[str]:
    """As a row of CSV, so that a name with a comma can be quoted."""
    return [each.strip() for row in csv.reader(text.splitlines()) for each in row if each.strip()]


def _separator(text: str) -> str:
    return {"tab": "\t", "\\t": "\t", "space": " "}.get(text, text)


def _buckets(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _heap(text: str) -> float:
    try:
        return math.inf if text == "inf" else as_bytes(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"must be a size such as 64MB, not {text!r}") from None
