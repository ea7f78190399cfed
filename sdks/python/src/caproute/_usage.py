from collections.abc import Mapping
from unicodedata import normalize

from caproute._errors import invalid
from caproute._options import Amounts

_MOST_UNITS = 16
_LONGEST_UNIT = 63
_MOST_AMOUNT = 1e11


def canonical(text: str) -> str:
    """The server's one spelling of a pattern or a unit."""
    return normalize("NFC", normalize("NFC", text.strip()).lower()).replace("\u03c2", "\u03c3")


def with_amounts(sums: Amounts, amounts: Amounts) -> dict[str, float]:
    """Refuses at once what the server would, since there it would take the release or the task's result with it."""
    if not isinstance(amounts, Mapping):
        raise invalid("used", 'is not a dict; give amounts by unit, such as {"tokens": 1200}')
    total = dict(sums)
    for given, amount in amounts.items():
        unit = canonical(given) if isinstance(given, str) else ""
        if not 0 < len(unit) <= _LONGEST_UNIT or not unit.isprintable() or unit == "__proto__":
            raise invalid("used", f"has the key {given!r}; give a unit such as tokens, of at most 63 characters")
        if not isinstance(amount, int | float) or not 0 <= amount <= _MOST_AMOUNT - total.get(unit, 0):
            raise invalid(f"used.{unit}", f"is {amount!r}; give numbers from 0 that sum to at most {_MOST_AMOUNT:g}")
        total[unit] = total.get(unit, 0) + amount
    if len(total) > _MOST_UNITS:
        raise invalid("used", f"has {len(total)} entries; give at most {_MOST_UNITS}")
    return total
