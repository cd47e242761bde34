"""Numbers and names as they appear in sentences."""

from collections.abc import Iterable

LONGEST_NAME = 22
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: float, digits: int = 3) -> str:
    """Write a number to so many significant digits, with a true minus sign and no exponent for everyday sizes."""
    whole = 10 ** (digits - 1) <= abs(value) < 1e6
    return (f"{value:.0f}" if whole else f"{value + 0.0:.{digits}g}").replace("-", "−")


def vector(values: Iterable[float], digits: int = 3, most: int = 6) -> str:
    shown = [number(value, digits) for value in values]
    return "(" + ", ".join(shown if len(shown) <= most else [*shown[:most], "…"]) + ")"


def weighted_sum(weights: Iterable[float], terms: Iterable[str]) -> str:
    """Write a sum such as `0.5 − 2 x₁ + 3 x₂`. The constant's term is the empty string."""
    parts = [
        f"{'−' if weight < 0 else '+'} {number(abs(weight))} {term}".strip()
        for weight, term in zip(weights, terms, strict=True)
        if weight
    ]
    return " ".join(parts).removeprefix("+ ") or "0"


def percent(share: float) -> str:
    return f"{share:.1%}".replace("-", "−")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def short_name(name: str, longest: int = LONGEST_NAME) -> str:
    """Cut the middle out of a long name, since such names often differ only at one end."""
    half = longest // 2
    return name if len(name) <= longest else f"{name[:half]}…{name[1 - half :]}"


def class_name(label: object) -> str:
    """Name a class for a sentence, where a bare `1`, `2-5` or `g` would be read as a quantity or a symbol."""
    name = str(label)
    is_a_word = sum(map(str.isalpha, name)) > 1
    return name if is_a_word else f"class {name}"


def scaling_note(scaling: str) -> str:
    """Write the note that follows scaled weights, so that they are not taken to be in the user's units."""
    return f" (features {scaling})" if scaling else ""


def subscript(index: int) -> str:
    return str(index).translate(_SUBSCRIPTS)


def power(name: str, exponent: int) -> str:
    if exponent > 1:
        return name + str(exponent).translate(_SUPERSCRIPTS)
    return name if exponent == 1 else ""


def value_text(value: object) -> str:
    """Write a parameter's value as it would be typed."""
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return f"{value:g}" if isinstance(value, float) else str(value)


def error_text(error: float | None, of_classes: bool) -> str:
    """Write a share of wrong answers as a percentage, or a mean squared error as a number."""
    if error is None or error != error:
        return "–"
    return percent(error) if of_classes else number(error)
