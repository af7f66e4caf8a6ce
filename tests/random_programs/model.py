"""A program as it runs on NumPy, with what is known about each array.

An *exact* array must equal NumPy's bit for bit, the bits of a NaN aside. Any other has been
through a function such as `exp`, and must only be the same with and without fusion.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import scipy.sparse

from .inputs import data


class RejectedError(Exception):
    """NumPy refuses the statement, or it has more than one right answer."""


@dataclass
class Memory:
    """What an array shares with its views."""

    exact: bool = True
    c_order: bool = True
    """Whether NumPy laid it out as fusile does, so that both alias after the same reshapes."""


@dataclass
class Operand:
    value: object
    memory: Memory = field(default_factory=Memory)


@dataclass(frozen=True)
class Statement:
    source: str
    operands: tuple[str, ...] = ()
    """The names or literals that `rule` receives."""
    rule: Callable[..., bool] = lambda *operands: True
    """Whether exact operands give an exact result. May raise `RejectedError`."""
    defines: str | None = None
    effect: str | None = None
    """What it does with its first operand: "view", "write" or "look"."""


class Model:
    def __init__(self, statements=()):
        self.statements = []
        self.memories = {}
        self.looked_at = []
        """The memory's exactness at each look."""
        self.scope = {"np": np, "xp": np, "sparse": scipy.sparse, "data": data, "seen": []}
        for statement in statements:
            self.run(statement)

    def __getitem__(self, name):
        return self.scope[name]

    def names(self):
        """The arrays that are alive, oldest first."""
        return [name for name in self.memories if name in self.scope]

    def run(self, statement):
        """Appends a statement, or raises `RejectedError` and changes nothing."""
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            try:
                operands = [
                    Operand(eval(text, self.scope), self.memories.get(text, Memory()))
                    for text in statement.operands
                ]
                exact = statement.rule(*operands) and all(x.memory.exact for x in operands)
                exec(statement.source, self.scope)
            except (NameError, TypeError, ValueError, IndexError, OverflowError) as error:
                raise RejectedError from error
        if statement.effect == "view":
            self.memories[statement.defines] = operands[0].memory
        elif statement.effect == "write":
            operands[0].memory.exact = exact
        elif statement.effect == "look":
            self.looked_at.append(exact)
        elif statement.defines:
            c_order = self[statement.defines].flags.c_contiguous
            self.memories[statement.defines] = Memory(exact, c_order)
        self.statements.append(statement)
