"""The pieces that diagrams are made of: HTML with no script and no style sheet.

JupyterLab's sanitiser keeps these inline styles, so an untrusted notebook looks the same.
Text takes the page's colour and greys are translucent, which suits light and dark themes.
"""

from html import escape

from mrskel.tables import NO_FORMULAS

LINE, WASH = "rgba(128,128,128,0.6)", "rgba(128,128,128,0.16)"
_COLUMN = "display:flex;flex-direction:column;align-items:center"
_ROW = "display:flex;flex-wrap:wrap;justify-content:center"


def div(style: str, *contents: str) -> str:
    return f'<div style="{style}">{"".join(contents)}</div>'


def page(content: str) -> str:
    """The outermost element."""
    style = "font-size:14px;line-height:1.4;overflow-x:auto;overflow-wrap:break-word"
    return f'<div class="mrskel {NO_FORMULAS}" style="{style}">{content}</div>'


def tint(colour: str, opacity: float) -> str:
    """A translucent form of "#rrggbb"."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def name(text: str, most: int = 32) -> str:
    """A user's text, in any script. The middle of a long one is left to the tooltip."""
    if len(text) <= most:
        return f"<bdi>{escape(text)}</bdi>"
    return f'<bdi title="{escape(text)}">{escape(text[: most - 7])}…{escape(text[-6:])}</bdi>'


def remark(text: str) -> str:
    return div("font-size:12px;opacity:0.8;text-align:center", escape(text))


def muscle(function: str, role: str = "", is_compiled: bool = False) -> str:
    """A function, with its role in small letters. A compiled one is tagged and has a thick line."""
    tag = ' <b style="font-size:11px;white-space:nowrap">@jit</b>' if is_compiled else ""
    lead = f'<span style="font-size:12px;opacity:0.8">{escape(role)}</span> ' if role else ""
    line = "2px solid #44aa99" if is_compiled else f"1px solid {LINE}"
    return div(
        f"padding:1px 7px;border:{line};border-radius:10px;background-color:{WASH};"
        "text-align:center",
        f'{lead}<span style="font-family:monospace;font-size:13px">{name(function)}</span>{tag}',
    )


def frame(title: str, content: str, is_open: bool, colour: str | None = None) -> str:
    """A titled box that folds at a click. `title` is HTML."""
    line = f"2px solid {colour}" if colour else f"1px solid {LINE}"
    fill = tint(colour, 0.1) if colour else "rgba(128,128,128,0.04)"
    return (
        f'<details{" open" * is_open} style="margin:0;padding:2px 6px;border:{line};'
        f'border-radius:6px;background-color:{fill}">'
        f'<summary style="cursor:pointer;white-space:nowrap">{title}</summary>'
        f"{div('padding:3px 0', content)}</details>"
    )


def column(*items: str) -> str:
    return div(_COLUMN, *items)


def downwards(*items: str) -> str:
    """One after another, from top to bottom."""
    return column(div("line-height:1.1", "↓").join(items))


def rightwards(*items: str) -> str:
    """One after another, from left to right. A line that carries on starts with its arrow."""
    arrow = div("padding:2px 4px", "→")
    stages = (
        div("display:flex;align-items:flex-start;margin:2px 0", arrow if i else "", item)
        for i, item in enumerate(items)
    )
    return div("display:flex;flex-wrap:wrap;align-items:flex-start", *stages)


def abreast(*items: str) -> str:
    """Alternatives, or parts that run side by side."""
    return div(f"{_ROW};align-items:flex-start", *(div("margin:2px 4px", item) for item in items))


def branch(label: str, item: str) -> str:
    """One way out of a test."""
    return column(remark(label), div(f"padding-top:3px;border-top:2px solid {LINE}", item))


def bracketed(item: str) -> str:
    """Between a fan out and a fan in."""
    lines = f"border-top:2px solid {LINE};border-bottom:2px solid {LINE}"
    return div(f"padding:2px 0;border-radius:8px;{lines}", item)


def stacked(item: str) -> str:
    """Many copies of one thing, as a pile of cards."""
    edges = f"border-right:1px solid {LINE};border-bottom:1px solid {LINE}"
    card = f"padding:0 3px 3px 0;border-radius:10px;{edges}"
    return div(card, div(card, item))


def looped(item: str, caption: str) -> str:
    """Something whose result goes round again."""
    style = f"padding:2px 0 2px 6px;border-left:2px solid {LINE};border-radius:10px"
    return column(div(style, item), remark(f"↺ {caption}"))
