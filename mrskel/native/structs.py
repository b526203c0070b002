"""Objects that Python and compiled code share.

    class Counter(Struct):
        counts: Array                 annotated attributes are seen by both sides

        @kernel
        def add(self, key):           a compiled method, which Python may call too
            if key >= len(self.counts):
                self.grow()           a plain method: compiled code takes the GIL to call it
            self.counts[key] += 1

So hot loops are compiled, while rare work such as allocating stays in ordinary Python.
To compiled code a struct is one address, of a record with three words for each field.
"""

import ctypes
import functools
import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import numba
import numpy as np
from numba import types
from numba.core import cgutils, imputils
from numba.core.typing import signature as signature_of
from numba.core.typing.templates import AttributeTemplate
from numba.extending import NativeValue, infer_getattr, models, register_model, unbox
from numpy.typing import NDArray

from mrskel.native.bits import I64, view_of
from mrskel.native.cache import OUTSIDE
from mrskel.native.compiler import Dispatcher, call_linked

type Array = NDArray[Any]

_OWNER, _HOME, _HEADER = 0, 1, 2  # the Python object, and the record's own address
_FIELD_WORDS = 3  # a number or an address, then an array's shape
_DATA_OFFSET = object.__basicsize__  # of the pointer in NumPy's public array structure
_word_at = ctypes.c_int64.from_address
_INTEGERS = (int, np.integer)
_PADDING = 8  # keeps two threads' records off one cache line


class Struct:
    """A field is an `int`, a C-ordered array of one or two dimensions, a `Layout` or a struct."""

    _offsets: ClassVar[dict[str, int]] = {}
    _record_type: ClassVar[Any]

    def __init_subclass__(cls) -> None:
        annotated = map(inspect.get_annotations, reversed(cls.__mro__))
        names = dict.fromkeys(name for each in annotated for name in each if name[0] != "_")
        cls._offsets = {name: _HEADER + _FIELD_WORDS * i for i, name in enumerate(names)}
        cls._record_type = ctypes.c_int64 * (_record_words(cls) + _PADDING)

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        self = super().__new__(cls)
        record = cls._record_type()
        record[_OWNER], record[_HOME] = id(self), ctypes.addressof(record)
        self.__dict__.update(_record=record, address=record[_HOME])
        return self

    def __setattr__(self, name: str, value: Any) -> None:
        at = self._offsets.get(name)
        if at is not None:
            if isinstance(value, _INTEGERS):
                self._record[at] = int(value)
                return  # the record holds the only copy, since compiled code may change it
            if isinstance(value, np.ndarray):
                self._record[at : at + 1 + value.ndim] = (address_of(value), *value.shape)
            else:
                self._record[at] = value.address
        self.__dict__[name] = value

    def __getattr__(self, name: str) -> Any:
        if name not in self._offsets:
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
        return self._record[self._offsets[name]]

    @functools.cached_property
    def _numba_type_(self) -> Any:
        held = self.__dict__  # has all but the integers
        kinds = [type_of(held[name]) if name in held else types.int64 for name in self._offsets]
        key = type(self), *[each._code for each in kinds]
        if key not in _known_types:
            _known_types[key] = StructType(type(self), tuple(kinds))
        return _known_types[key]


def struct_object(address: int) -> Any:
    """The living struct whose record is at `address`."""
    return ctypes.cast(ctypes.c_void_p.from_address(address + 8 * _OWNER), ctypes.py_object).value


def address_of(array: Array) -> int:
    """Where a C-ordered array's elements are."""
    if not array.flags.c_contiguous:
        raise ValueError("The array must be C-ordered")
    return _word_at(id(array) + _DATA_OFFSET).value  # `array.ctypes.data`, five times as fast


_known_types: dict[tuple[Any, ...], Any] = {}


def type_of(value: Any) -> Any:
    """`numba.typeof`, made quick for what the engine passes for every chunk."""
    if type(value) is np.ndarray:
        key: tuple[Any, ...] = value.dtype, value.ndim, value.flags.num
        if key not in _known_types:
            _known_types[key] = numba.typeof(value)
        return _known_types[key]
    if type(value) is tuple:
        parts = tuple(map(type_of, value))
        key = tuple([part._code for part in parts])  # quicker to hash than the types themselves
        if key not in _known_types:
            _known_types[key] = types.BaseTuple.from_types(parts)
        return _known_types[key]
    if type(value) is int and abs(value) < 2**63:
        return types.int64
    return value._numba_type_ if hasattr(value, "_numba_type_") else numba.typeof(value)


def _record_words(cls: type[Struct]) -> int:
    return _HEADER + _FIELD_WORDS * len(cls._offsets)


class StructType(types.Type):
    def __init__(self, cls: type[Struct], field_types: tuple[Any, ...]) -> None:
        self.cls = cls
        self.fields = dict(zip(cls._offsets, field_types, strict=True))
        # numba takes types of one name for the same type.
        origin = cls.__module__ if cls.__module__.startswith("mrskel.") else f"{OUTSIDE}{id(cls)}"
        varying = (str(each) for each in field_types if each != types.int64)
        super().__init__(f"{origin}.{cls.__name__}({', '.join(varying)})")


class MethodType(types.Callable):
    def __init__(self, owner: StructType, method: str) -> None:
        self.owner, self.method = owner, method
        super().__init__(f"{owner}.{method}")

    def get_call_type(self, context: Any, args: Any, keywords: Any) -> Any:
        function = getattr(self.owner.cls, self.method)
        args = tuple(map(types.unliteral, args))
        returns = types.void
        if isinstance(function, Dispatcher):
            returns = function.compiled_for(self.owner, *args).signature.return_type
        return signature_of(returns, *args, recvr=self)

    def get_call_signatures(self) -> Any:
        return [], True

    def get_impl_key(self, signature: Any) -> Any:
        return MethodType


@register_model(StructType)
@register_model(MethodType)
class _RecordModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, I64.as_pointer())


@unbox(StructType)
def _unbox(kind: Any, struct: Any, c: Any) -> Any:
    return NativeValue(c.builder.inttoptr(unbox_address(struct, c), I64.as_pointer()))


def unbox_address(holder: Any, c: Any) -> Any:
    """Generate the reading of a Python object's `address`."""
    number = c.pyapi.object_getattr_string(holder, "address")
    address = c.pyapi.long_as_longlong(number)
    c.pyapi.decref(number)
    return address


@infer_getattr
class _Attributes(AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        if callable(getattr(struct.cls, name, None)):
            return MethodType(struct, name)
        return struct.fields.get(name)


def field_pointer(builder: Any, kind: StructType, record: Any, name: str, word: int = 0) -> Any:
    """The address of one word of a field."""
    return builder.gep(record, [I64(kind.cls._offsets[name] + word)])


@imputils.lower_getattr_generic(StructType)
def read_field(context: Any, builder: Any, kind: StructType, record: Any, name: str) -> Any:
    """Generate `record.name`."""
    if name not in kind.fields:
        return record  # a method is bound by the same address
    field = kind.fields[name]
    words = [builder.load(field_pointer(builder, kind, record, name, i)) for i in range(3)]
    if isinstance(field, types.Array):
        data = builder.inttoptr(words[0], I64.as_pointer())
        return view_of(context, builder, field, data, words[1 : 1 + field.ndim])
    if isinstance(field, StructType):
        return builder.load(_inner_pointer(builder, kind, record, name))
    return words[0]


@imputils.lower_setattr_generic(StructType)
def _write_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    kind, given = signature.args
    if kind.fields[name] != types.int64:
        raise TypeError(f"Compiled code can assign only integer fields, not {name!r}")
    value = context.cast(builder, args[1], given, types.int64)
    builder.store(value, field_pointer(builder, kind, args[0], name))


@imputils.lower_builtin(MethodType, MethodType, types.VarArg(types.Any))
def _call_method(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    method, *kinds = signature.args
    function = getattr(method.owner.cls, method.method)
    if isinstance(function, Dispatcher):
        return call_linked(context, builder, function, (method.owner, *kinds), args)
    call_python(context, builder, args[0], method.method, kinds, args[1:])
    return context.get_dummy_value()


def call_python(context: Any, builder: Any, record: Any, name: str, kinds: Any, args: Any) -> None:
    """Generate a call to a plain method, with numbers or strings. Its exceptions pass through."""
    python = context.get_python_api(builder)
    gil = python.gil_ensure()
    owner = builder.inttoptr(builder.load(builder.gep(record, [I64(_OWNER)])), python.pyobj)
    boxed = [_box(context, builder, python, *each) for each in zip(kinds, args, strict=True)]
    result = python.call_method(owner, name, boxed)
    for each in (*boxed, result):
        python.decref(each)
    python.gil_release(gil)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
        context.call_conv.return_exc(builder)


def _box(context: Any, builder: Any, python: Any, kind: Any, value: Any) -> Any:
    if kind == types.unicode_type:
        text = context.make_helper(builder, kind, value)
        return python.string_from_kind_and_data(text.kind, text.data, text.length)
    return python.from_native_value(kind, value)


def local_copy(builder: Any, kind: StructType, record: Any) -> Any:
    """Generate a copy on the stack, of the struct and those in it, which LLVM keeps in registers.

    Inlined code may change the copy's own integers. All else must happen `at_home`.
    """
    copy = _allocate(builder, kind)
    _copy_in(builder, kind, record, copy)
    return copy


@contextmanager
def at_home(builder: Any, kind: StructType, copy: Any) -> Iterator[Any]:
    """Give the real record behind a `local_copy`, and keep the two in step around the block."""
    home = write_back(builder, kind, copy)
    yield home
    _copy_in(builder, kind, home, copy)


def write_back(builder: Any, kind: StructType, copy: Any) -> Any:
    """Bring the real record up to date with a `local_copy`, and give its address."""
    home = builder.inttoptr(builder.load(builder.gep(copy, [I64(_HOME)])), I64.as_pointer())
    for name, field in kind.fields.items():
        if field == types.int64:
            value = builder.load(field_pointer(builder, kind, copy, name))
            builder.store(value, field_pointer(builder, kind, home, name))
    return home


def _inner_pointer(builder: Any, kind: StructType, record: Any, name: str) -> Any:
    """Kept as a pointer, since LLVM loses track of an address that is cast to an integer."""
    return builder.bitcast(field_pointer(builder, kind, record, name), record.type.as_pointer())


def _inner_structs(kind: StructType) -> list[tuple[str, StructType]]:
    return [(name, each) for name, each in kind.fields.items() if isinstance(each, StructType)]


def _allocate(builder: Any, kind: StructType) -> Any:
    copy = cgutils.alloca_once(builder, I64, size=_record_words(kind.cls))
    for name, inner in _inner_structs(kind):
        builder.store(_allocate(builder, inner), _inner_pointer(builder, kind, copy, name))
    return copy


def _copy_in(builder: Any, kind: StructType, record: Any, copy: Any) -> None:
    pointers = {kind.cls._offsets[name] for name, _ in _inner_structs(kind)}
    for word in map(I64, sorted(set(range(_record_words(kind.cls))) - pointers)):
        builder.store(builder.load(builder.gep(record, [word])), builder.gep(copy, [word]))
    for name, inner in _inner_structs(kind):
        ends = (builder.load(_inner_pointer(builder, kind, each, name)) for each in (record, copy))
        _copy_in(builder, inner, *ends)
