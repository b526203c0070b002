"""A skeleton as text, read from its constructor's arguments, and the way to its diagram."""

import reprlib
from collections.abc import Iterator
from inspect import Parameter
from typing import Any, TypeGuard, cast

from mrskel.native.muscles import signature_of
from mrskel.runtime.requests import muscle_name
lazy from mrskel.skeletons.base import Skeleton
lazy from mrskel.skeletons.diagram import Diagram


class Drawable:
    """Shows each constructor argument that is kept in an attribute of the same name."""

    @property
    def label(self) -> str:
        """What errors and diagrams call this skeleton.

        >>> import mrskel as ms
        >>> ms.Pipe(abs, str).label
        'Pipe'
        """
        return type(self).__name__

    def __repr__(self) -> str:
        texts = (_argument_text(parameter, value) for parameter, value in arguments(self))
        return f"{type(self).__name__}({', '.join(texts)})"

    def diagram(
        self, store: Any = None, *, key_pool: bool | None = None, bypass: bool | None = None
    ) -> Diagram:
        """The notebook's picture, with each MapReduce opened into its phases for these options.

        >>> import mrskel as ms
        >>> ms.apps.word_count().diagram(store="serial")
        MapReduce(count_words, reduce='sum')
          Phase('map', Map(split, Seq(map), collect))
          Phase('map', Map(list, Seq(export), list))
          Phase('store', Seq(store_all))
          Phase('partition', Map(partition, Seq(lay_out), list))
          Phase('reduce', Map(partition, Seq(reduce), merge))
        """
        given = {"store": store, "key_pool": key_pool, "bypass": bypass}
        options = {name: value for name, value in given.items() if value is not None}
        skeleton = cast("Skeleton", self)
        skeleton.new_run(options)  # refuses what a run would refuse
        return Diagram(skeleton, options)

    def _repr_html_(self) -> str:
        return Diagram(cast("Skeleton", self))._repr_html_()


def arguments(skeleton: Drawable) -> Iterator[tuple[Parameter, object]]:
    """The arguments that are not at their default."""
    for parameter in signature_of(type(skeleton)).parameters.values():
        value = getattr(skeleton, parameter.name, parameter.default)
        if value is not parameter.default:
            yield parameter, value


def _argument_text(parameter: Parameter, value: object) -> str:
    if parameter.kind is Parameter.VAR_POSITIONAL and isinstance(value, tuple):
        return ", ".join(map(as_text, value))
    is_required = parameter.default is Parameter.empty
    return as_text(value) if is_required else f"{parameter.name}={as_text(value)}"


def as_text(value: object) -> str:
    if isinstance(value, Drawable):
        return repr(value)
    if _is_group(value):
        return f"[{', '.join(map(as_text, value))}]"
    return muscle_name(value) if callable(value) else reprlib.repr(value)


def _is_group(value: object) -> TypeGuard[tuple[Drawable, ...]]:
    return isinstance(value, tuple) and all(isinstance(each, Drawable) for each in value)
