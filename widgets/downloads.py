"""Links that hold their file, so that saving needs no network and touches no kernel's disk."""

import base64
import html
import re

from mrskel.widgets.outcome import Outcome


def download_links(outcome: Outcome) -> str:
    """The sweep's table, and the view if it has a picture."""
    stem = "-".join(re.findall(r"[a-z0-9]+", outcome.choices.application.name.lower())) or "sweep"
    table = str(outcome.sweep.to_csv()).encode("utf-8-sig")  # The mark tells Excel the encoding.
    links = [_link("CSV", f"{stem}.csv", "text/csv", table)]
    if not outcome.why_empty():
        links.append(_link("PNG", f"{stem}-{outcome.view}.png", "image/png", outcome.png()))
    return " ".join(links)


def _link(label: str, name: str, kind: str, content: bytes) -> str:
    address = f"data:{kind};base64,{base64.b64encode(content).decode()}"
    return (
        f'<a class="mrskel-download" download="{html.escape(name)}" href="{address}">'
        f'<i class="fa fa-download" aria-hidden="true"></i> {label}</a>'
    )
