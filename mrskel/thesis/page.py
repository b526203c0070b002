"""Reproductions as HTML: a section for each, and a page that needs no other file."""

import base64
import re
from collections.abc import Mapping
from html import escape, unescape

from mrskel.thesis.catalogue import EXPERIMENTS
from mrskel.thesis.experiment import Experiment
from mrskel.thesis.findings import Finding
from mrskel.thesis.verdicts import RULE, Verdict
lazy from mrskel.thesis.reproduction import Reproduction

SIGNATURE = '<meta name="generator" content="mrskel figures">'

# Dark enough for white letters, on a light page or a dark one.
_COLOURS = {Verdict.HOLDS: "#117733", Verdict.FAILS: "#b3261e"}
_UNDECIDED = "#666666"
_SECTION = re.compile(r'<section id="([^"]*)" data-verdict="([^"]*)".*?</section>', re.DOTALL)
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
section { margin-top: 3rem }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; vertical-align: top; padding: 0.3rem 0.8rem 0.3rem 0 }
tr { border-bottom: 1px solid #ddd }
a { white-space: nowrap }
"""


def section(done: Reproduction, picture: str) -> str:
    """The claim, its verdict, the `picture`, the findings, and what was measured where."""
    experiment, kind = done.experiment, "quick" if done.scale.is_quick else "full"
    inputs = " ".join(f"{panel.name}: {panel.input}." for panel in done.panels)
    return f"""<section id="{escape(experiment.id)}" data-verdict="{done.verdict}"
style="line-height: 1.5">
<h2>{escape(experiment.id)} &ensp;{escape(experiment.title)}</h2>
<p><b>The claim.</b> {escape(experiment.claim)} {_badge(done.verdict)}</p>
{picture}
<ul>{"".join(map(_item, done.findings))}</ul>
<p><b>Background.</b> {escape(experiment.background)}</p>
<p style="opacity: 0.75">{escape(inputs)}<br>
A {kind} run of {done.day}, on {escape(done.machine)}</p>
</section>"""


def image(png: bytes, experiment: Experiment) -> str:
    """A picture that carries its own data."""
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    about = escape(f"{experiment.title}: speedup against {experiment.against}")
    return f'<img alt="{about}" style="width: 100%; max-width: 960px" src="{source}">'


def sections_of(page: str) -> dict[str, str]:
    """The sections of a page that `index` made, by id. All text in them is escaped."""
    return {unescape(found[1]): found[0] for found in _SECTION.finditer(page)}


def index(sections: Mapping[str, str]) -> str:
    """The page: a table of all claims with the verdicts so far, and then the sections."""
    rows = "\n".join(_row(each, sections.get(id, "")) for id, each in EXPERIMENTS.items())
    body = "\n".join(sections[id] for id in EXPERIMENTS if id in sections)
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
{SIGNATURE}
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>The thesis's experiments, repeated</title>
<style>{_STYLE}</style>
</head>
<body>
<h1>The thesis's experiments, repeated</h1>
<p>These are the experiments of “A MapReduce Skeleton for Skandium”, run with mrskel. The claims
are in our words, and every number was measured on the machine named below its figure.</p>
<table>
<tr><th>Id</th><th>Claim</th><th>Verdict</th></tr>
{rows}
</table>
<p>{escape(RULE)} A ratio is given as its median, with the range of those kept.</p>
{body}
</body>
</html>
"""


def _row(experiment: Experiment, section: str) -> str:
    id, found = escape(experiment.id), _SECTION.match(section)
    name, verdict = (f'<a href="#{id}">{id}</a>', _badge(found[2])) if found else (id, "not run")
    return f"<tr><td>{name}</td><td>{escape(experiment.claim)}</td><td>{verdict}</td></tr>"


def _item(finding: Finding) -> str:
    details = escape(f"{finding.evidence} {finding.cause}")
    return (
        f"\n<li>{escape(finding.statement)} {_badge(finding.verdict)}<br>"
        f'<span style="opacity: 0.75">{details}</span></li>'
    )


def _badge(verdict: str) -> str:
    colour = next((each for key, each in _COLOURS.items() if key == verdict), _UNDECIDED)
    look = f"background: {colour}; color: white; padding: 1px 6px; border-radius: 4px"
    return f'<b style="{look}; white-space: nowrap">{escape(verdict)}</b>'
