"""The functions that every system is given. Run as a program, it serves one to Edgewise."""

import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import edgewise


@cache
def load(name: str) -> Callable[[Any], Any]:
    """Returns the function of that name. A process loads it once."""
    if name == "sum":
        return sum
    from sklearn.datasets import load_digits
    from sklearn.svm import SVC

    model = SVC(gamma=0.001).fit(*load_digits(return_X_y=True))
    return lambda pixels: int(model.predict([pixels])[0])


def apply(name: str, pixels: list[int]) -> Any:
    return load(name)(pixels)


def apply_to_bytes(name: str, pixels: bytes) -> Any:
    return apply(name, list(pixels))


class Actor:
    def apply(self, name: str, pixels: list[int]) -> Any:
        return apply(name, pixels)


if __name__ == "__main__":
    edgewise.serve(load(sys.argv[1]))
