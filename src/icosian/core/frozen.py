"""What keeps problems and answers from being changed once they are made."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any

import numpy as np


class Frozen:
    """A subclass sets its attributes once, through `__setstate__`, as unpickling does."""

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} cannot be changed")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"{type(self).__name__} cannot be changed")

    def __setstate__(self, state: dict[str, Any]) -> None:
        for value in state.values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False
        self.__dict__.update(state)


class FrozenMapping(Mapping[str, Any]):
    """It gives out copies of its values. Unlike a `MappingProxyType`, it can be pickled."""

    def __init__(self, items: Mapping[str, Any]) -> None:
        self._items = dict(items)

    def __getitem__(self, key: str) -> Any:
        return deepcopy(self._items[key])

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return repr(self._items)
