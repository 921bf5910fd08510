"""A stand-in for CuPy that computes with NumPy and refuses what CuPy refuses.

Its arrays never mix with NumPy's or turn into them unasked, reductions give arrays and not numbers, and the functions
and arguments that CuPy 14 lacks are missing. It says nothing about speed or a GPU's rounding.
"""

import operator
from types import ModuleType, SimpleNamespace

import numpy as np

LACKING = {
    *("asmatrix", "block", "bmat", "einsum_path", "emath", "errstate", "frompyfunc", "geomspace"),
    *("insert", "longdouble", "ma", "matrix", "matvec", "nanpercentile", "nanquantile", "ndenumerate", "nditer"),
    *("polyder", "polydiv", "polyint", "seterr", "spacing", "unstack", "vecdot", "vecmat", "histogram_bin_edges"),
}  # fmt: skip
LACKING_IN_LINALG = {"diagonal", "matrix_norm", "multi_dot", "outer", "svdvals", "trace", "vecdot", "vector_norm"}
_LACKING_METHODS = {"ctypes", "getfield", "resize", "setfield", "setflags", "to_device"}
_LACKING_ARGUMENTS = {"initial", "stable", "where", "sorted"}
_TAKE_SEQUENCES = {"column_stack", "concatenate", "dstack", "hstack", "stack", "vstack"}
_CREATE = {"arange", "empty", "eye", "full", "identity", "indices", "linspace", "ones", "zeros", "einsum", "where"}


class OutOfMemoryError(MemoryError):
    pass


class Array:
    # NumPy's operators then defer to ours, and its functions fail.
    __array_ufunc__ = None

    def __init__(self, data, module):
        if data.nbytes > module.largest_array:
            raise OutOfMemoryError(f"Out of memory allocating {data.nbytes:,} bytes")
        self._data, self._module = data, module

    def __array__(self, *_, **__):
        raise TypeError("Implicit conversion to a NumPy array is not allowed")

    def get(self):
        self._module.downloaded += self._data.nbytes
        return self._data.copy()

    def __getattr__(self, name):
        if name.startswith("_") or name in _LACKING_METHODS:
            raise AttributeError(f"CuPy's arrays have no {name}")
        member = getattr(self._data, name)
        return self._module.checked(member) if callable(member) else self._module.wrapped(member)

    def __getitem__(self, key):
        return self._module.wrapped(self._data[_unwrapped(key, host=True)])

    def __setitem__(self, key, value):
        if isinstance(value, list | tuple):
            raise TypeError("A list cannot be assigned to an array on the device")
        self._data[_unwrapped(key, host=True)] = _unwrapped(value)

    def __iter__(self):
        return (self[index] for index in range(len(self)))

    def __len__(self):
        return len(self._data)

    def __bool__(self):
        return bool(self._data)

    def __int__(self):
        return int(self._data)

    def __float__(self):
        return float(self._data)


def _operator(function, reflected=False):
    def method(self, *others):
        if any(isinstance(other, list | tuple) for other in others):
            raise TypeError("Unsupported type: a list or tuple")
        return self._module.checked(function)(*((*others, self) if reflected else (self, *others)))

    return method


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift"):
    setattr(Array, f"__i{_name}__", _operator(getattr(operator, f"__i{_name}__")))
    setattr(Array, f"__r{_name}__", _operator(getattr(operator, f"__{_name}__"), reflected=True))
    setattr(Array, f"__{_name}__", _operator(getattr(operator, f"__{_name}__")))
for _name in ("matmul", "neg", "abs", "invert", "lt", "le", "eq", "ne", "ge", "gt"):
    setattr(Array, f"__{_name}__", _operator(getattr(operator, f"__{_name}__")))


def _unwrapped(value, host=False):
    """CuPy takes NumPy arrays as indices, with `host`, and nowhere else."""
    if isinstance(value, Array):
        return value._data
    if isinstance(value, np.ndarray) and not host:
        raise TypeError("Unsupported type: a NumPy array among arrays on the device")
    return type(value)(_unwrapped(each, host) for each in value) if type(value) in (list, tuple) else value


class StrictCupy(ModuleType):
    """Counts the bytes that cross to and from the device, and has no memory for arrays above `largest_array` bytes."""

    def __init__(self):
        super().__init__("cupy")
        self.largest_array = float("inf")
        self.uploaded = self.downloaded = 0
        runtime = SimpleNamespace(getDevice=lambda: 0, getDeviceProperties=lambda _: {"name": b"Stand-in"})
        runtime.memGetInfo = lambda: (2**33, 2**33)
        self.fuse = lambda function: function
        self.cuda = SimpleNamespace(runtime=runtime)
        linalg = set(np.linalg.__all__) - LACKING_IN_LINALG
        self.linalg = SimpleNamespace(**{name: self.checked(getattr(np.linalg, name)) for name in linalg})

    def __getattr__(self, name):
        if name.startswith("_") or name in LACKING:
            raise AttributeError(f"CuPy has no {name}")
        member = getattr(np, name)
        if isinstance(member, type) or not callable(member):
            return member

        def function(first, *arguments, **keywords):
            if name in _TAKE_SEQUENCES and not all(isinstance(each, Array) for each in first):
                raise TypeError(f"{name} takes only arrays on the device")
            if name not in _TAKE_SEQUENCES | _CREATE and isinstance(first, list | tuple):
                raise TypeError(f"{name} takes an array on the device, and no list")
            return self.checked(member)(first, *arguments, **keywords)

        return function

    def asarray(self, values, dtype=None):
        if isinstance(values, Array):
            return values.astype(dtype or values.dtype, copy=False)
        data = np.array(values, dtype)
        self.uploaded += data.nbytes
        return Array(data, self)

    def checked(self, function):
        def call(*arguments, **keywords):
            if refused := _LACKING_ARGUMENTS & set(keywords) or (function.__name__ == "take" and "mode" in keywords):
                raise TypeError(f"CuPy's {function.__name__} lacks the argument {refused}")
            return self.wrapped(
                function(*_unwrapped(arguments), **{key: _unwrapped(keywords[key]) for key in keywords})
            )

        return call

    def wrapped(self, value):
        if isinstance(value, np.ndarray | np.generic):
            return Array(np.asarray(value), self)
        if isinstance(value, tuple):
            return tuple(map(self.wrapped, value))
        return list(map(self.wrapped, value)) if isinstance(value, list) else value
