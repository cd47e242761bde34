"""The apostrophe that keeps a spreadsheet from taking text for a formula, and its removal on reading."""

import re

# Apostrophes may come first, so that text which only looks guarded gets one more and loses only that one.
_FORMULA = re.compile(r"'*\s*[=+\-@].", re.DOTALL)


def guard(text: str) -> str:
    """The text as it is to be written. A lone sign is no formula."""
    return "'" + text if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    """The text as it was before `guard`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
