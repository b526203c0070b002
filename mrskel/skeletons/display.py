"""A skeleton as text and as nested boxes, both read from its constructor's arguments."""

import reprlib
from collections.abc import Iterator
from html import escape
from inspect import Parameter, signature
from typing import TypeGuard

from mrskel.runtime.requests import muscle_name

# Text takes the page's colour and greys are translucent, which suits light and dark themes.
_BOX = (
    "display:inline-block;vertical-align:top;margin:2px;padding:3px 8px;text-align:left;"
    "border:1px solid rgba(128,128,128,.6);border-radius:6px;background:rgba(128,128,128,.07)"
)


class Drawable:
    """Shows each constructor argument that is kept in an attribute of the same name."""

    @property
    def label(self) -> str:
        """What errors and diagrams call this skeleton."""
        return type(self).__name__

    def __repr__(self) -> str:
        arguments = (_argument_text(parameter, value) for parameter, value in _arguments(self))
        return f"{type(self).__name__}({', '.join(arguments)})"

    def _repr_html_(self) -> str:
        rows = "".join(
            f'<div><span style="opacity:.7">{escape(parameter.name)}</span> {_html(value)}</div>'
            for parameter, value in _arguments(self)
        )
        return f'<div style="{_BOX}"><b>{escape(self.label)}</b>{rows}</div>'


def _arguments(skeleton: Drawable) -> Iterator[tuple[Parameter, object]]:
    """The arguments that are not at their default."""
    for parameter in signature(type(skeleton)).parameters.values():
        value = getattr(skeleton, parameter.name, parameter.default)
        if value is not parameter.default:
            yield parameter, value


def _argument_text(parameter: Parameter, value: object) -> str:
    if parameter.kind is Parameter.VAR_POSITIONAL and isinstance(value, tuple):
        return ", ".join(map(_text, value))
    is_required = parameter.default is Parameter.empty
    return _text(value) if is_required else f"{parameter.name}={_text(value)}"


def _text(value: object) -> str:
    if isinstance(value, Drawable):
        return repr(value)
    if _is_group(value):
        return f"[{', '.join(map(_text, value))}]"
    return muscle_name(value) if callable(value) else reprlib.repr(value)


def _html(value: object) -> str:
    if isinstance(value, Drawable):
        return value._repr_html_()
    if _is_group(value):
        return "".join(map(_html, value))
    return f"<code>{escape(_text(value))}</code>"


def _is_group(value: object) -> TypeGuard[tuple[Drawable, ...]]:
    return isinstance(value, tuple) and all(isinstance(each, Drawable) for each in value)
