"""Facts and rules as plain data. `str` of one parses back to it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Atom:
    predicate: str
    arguments: tuple[str, ...]
    """Constants, and variables that start with `$`."""
    sign: bool | None
    """False is known to be false. None is a placeholder, such as `Unknown` or `bool`."""

    def __str__(self) -> str:
        sign = "Unknown" if self.sign is None else str(self.sign)
        return f"{self.predicate}({', '.join([*self.arguments, sign])})"


@dataclass(frozen=True)
class Rule:
    body: tuple[Atom, ...]
    """Empty for a fact."""
    head: tuple[Atom, ...]
    other_bodies: tuple[tuple[Atom, ...], ...] = ()
    """Those after `||`. Each is enough for the head."""

    def __str__(self) -> str:
        head, *bodies = (
            " && ".join(map(str, s)) for s in (self.head, self.body, *self.other_bodies)
        )
        return f"{' || '.join(bodies)} >>> {head}" if self.body else head
