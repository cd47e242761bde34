"""The apostrophe that keeps a spreadsheet from taking text for a formula, and its removal on reading."""

import re

# Text within apostrophes is guarded too, or they would be read as quotes.
# More of them may come first, so that text which only looks guarded gets one more and loses only that one.
_NEEDS_A_GUARD = re.compile(r"'*+\s*[=+\-@].|'.*'\Z", re.DOTALL)


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would misread. A lone sign is no formula."""
    return "'" + text if _NEEDS_A_GUARD.match(text) else text


def unguard(text: str) -> str:
    """Return the text as it was before `guard`."""
    return text[1:] if text.startswith("'") and _NEEDS_A_GUARD.match(text, 1) else text
