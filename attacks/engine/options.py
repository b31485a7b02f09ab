"""How an option of a run is declared. The form, the API and the command each make their own field of it."""

import math
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from attacks.errors import InputError

LARGEST = 2**53 - 1  # the last whole number that every reader of JSON keeps exact
ABOVE_ZERO = math.ulp(0)

Value = int | float | str


@dataclass(frozen=True)
class Option:
    kind: type  # bool, int, float, str, a list of names, or a dict from names to names
    title: str
    help: str = ""
    default: Any = None
    unset: str = ""  # what leaving it empty means, if it may be left so
    low: float = -math.inf
    high: float = math.inf
    refusal: str = ""  # of a number outside those two
    choices: tuple[str, ...] = ()  # all that a str may be, if it may not be anything

    @property
    def required(self) -> bool:
        """Whether it always has a value, so that a form may not leave it empty."""
        return self.kind in (int, float, str) and self.default not in (None, "")

    def as_field(self) -> Any:
        """For a dataclass, from which `options_of` reads it back."""
        return field(default=self.default, metadata={"option": self})

    def check(self, name: str, value: Any) -> None:
        if self.refusal and value is not None and not self.low <= value <= self.high:
            raise InputError(self.refusal, name)
        if self.choices and value not in (None, *self.choices):
            raise InputError(f"{self.title}: choose from {', '.join(self.choices)}.", name)


class Parameter(NamedTuple):
    """A setting of one method or constraint."""

    default: Value
    help: str
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()

    def parse(self, name: str, value: object, field: str = "parameters") -> Value:
        """`value` in the type of the default, from which a form or a command line may have made a string."""
        if self.low is None or self.high is None:
            if value not in self.choices:
                raise InputError(f"{name} must be one of: {', '.join(self.choices)}.", field)
            return str(value)
        whole = isinstance(self.default, int)
        problem = f"{name} must be a {'whole number' if whole else 'number'} from {self.low:g} to {self.high:g}."
        try:
            number = float(str(value))
        except ValueError:
            raise InputError(problem, field) from None
        if not self.low <= number <= self.high or (whole and not number.is_integer()):
            raise InputError(problem, field)
        return int(number) if whole else number


def read_pairs(text: str) -> dict[str, str]:
    """A dict as people type it: "0=World, 1=Sports", or one pair to a line."""
    pairs = [part.partition("=") for part in text.split("\n" if "\n" in text.strip() else ",") if part.strip()]
    found = {key.strip(): value.strip() for key, _, value in pairs}
    if len(found) < len(pairs) or not all([*found, *found.values()]):
        raise InputError("Write each pair once, as in: 0=World, 1=Sports")
    return found


def options_of(cls: type) -> dict[str, Option]:
    return {each.name: each.metadata["option"] for each in fields(cls) if each.metadata}
