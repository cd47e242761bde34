"""A condition may be typed as one would say it. This file turns its words into names and signs."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from difflib import get_close_matches

from mllab.base.errors import InputError
from mllab.base.parameters import Choice, Parameter, Switch
from mllab.evaluation.experiment import Experiment
from mllab.lessons.changes import SHARES, owner_of
from mllab.lessons.measures import MEASURES
from mllab.schools.registry import methods_for

FUNCTIONS = ("abs", "about", "called")
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_SAYINGS = {
    "<": "below, under, less than, fewer than, lower than, smaller than",
    "<=": "≤, ⩽, =<, at most, no more than, not more than, not above, up to, less than or equal to",
    ">": "above, over, more than, greater than, higher than, larger than, exceeds",
    ">=": "≥, ⩾, =>, at least, no less than, not less than, not below, greater than or equal to",
    "==": "=, equals, equal to, exactly",
    "!=": "≠, <>, /=, other than, differs from",
    "and": "&&, &, ;",
    "or": "||",
    "-": "−, –, minus",
    "+": "plus",
    "*": "×, ·, times",
    "/": "÷",
    "0": "zero",
    "": "the",
    "train_error": "training error, train mse, training mse",
    "test_error": "test mse",
    "validation_error": "validation mse, cross validation error",
    "true_error": "true mse",
    "train_loss": "training loss",
    "points": "number of points",
    "updates": "steps taken",
}
_SIGNS = (*_SAYINGS, "not", "in", "is", "True", "False", "None", "(", ")", "[", "]", "{", "}", ",")
_OTHER_LABELS = {"method": "Method", "held_out": "Held out for test", "share_labelled": "Share labelled"}
_SWITCHED = {"on": "True", "yes": "True", "off": "False", "no": "False"}
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)"|[“„]([^”“]*)[”“]|‘([^’]*)’""")
_NUMBER = re.compile(r"((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)(\s*(?:%|per ?cent\b))?", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"(\d+),(\d+)")
_KEYWORD = re.compile(r"(\w+)\s*=(?!=)")
_COMPARED = re.compile(rf" (?:{'|'.join(_SAYINGS[sign] for sign in COMPARISONS).replace(', ', '|')})\b")
_WORDS = re.compile(r"\w+(?: +(?!(?:and|or|is|in)\b)[^\W\d]\w*)*")


def settings_of(experiment: Experiment) -> dict[str, Parameter]:
    """Return the parameters of the method, the data and the preparation, each under the name that reaches it."""
    found: dict[str, Parameter] = {}
    for part, prefix in (("method", ""), ("recipe", "data_"), ("preparation", "prepare_"), ("extras", "")):
        settings = getattr(experiment, part)
        for own, parameter in settings.parameters().items() if settings else ():
            found.setdefault(own if owner_of(experiment, own)[0] == part else prefix + own, parameter)
    return found


def labels_of(experiment: Experiment) -> dict[str, str]:
    """Call each setting what its control is called."""
    return {name: parameter.label for name, parameter in settings_of(experiment).items()} | _OTHER_LABELS


def options_of(name: str, experiment: Experiment) -> dict[str, str]:
    """Return the labels of a setting's options, by their keys. A number has none."""
    task = experiment.method.task
    if name == "method":
        return {kind.id: kind.name for kind in (*methods_for(task), type(experiment.method))}
    parameter = settings_of(experiment).get(name)
    return (
        {key: option.label for key, option in parameter.allowed(task).items()} if isinstance(parameter, Choice) else {}
    )


def is_known(name: str, experiment: Experiment) -> bool:
    return name in MEASURES or name in FUNCTIONS or is_setting(name, experiment)


def is_setting(name: str, experiment: Experiment) -> bool:
    if name in (*SHARES, "method"):
        return True
    try:
        return bool(owner_of(experiment, name))
    except InputError:
        return False


def in_signs(text: str, experiment: Experiment) -> str:
    """Rewrite `Test error below 17 %` as `test_error < 0.17`."""
    words = list(_Reader(text, experiment).words())
    signs: list[str] = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word == "is":
            # It says nothing in "is below", and is the comparison in "k is 5".
            word = "" if following in (*COMPARISONS, "in", "not") else "=="
        elif word == "not" and signs[-1:] == [""] and following != "in":
            word = "!="
        signs.append(word)
    spaced = " ".join(filter(None, signs))
    return re.sub(rf"({_QUOTED.pattern})|(?<=[(\[]) | (?=[)\],])", lambda found: found[1] or "", spaced)


class _Reader:
    def __init__(self, text: str, experiment: Experiment) -> None:
        self._rest = text.strip().removesuffix(".").strip("; ")
        self._experiment = experiment
        self._brackets: list[bool] = []
        """For each open bracket, this tells whether it holds a measure's arguments."""
        self._read = [""]
        self._before_word = ""
        """This was the rest before the last word was read."""
        self._subject = ""
        """This setting was named last, so its options may follow without quotes."""
        self._names = _names_in(experiment)
        sayings = {each: sign for sign, said in _SAYINGS.items() for each in said.split(", ")}
        self._phrases = self._names | sayings | {sign: sign for sign in _SIGNS if sign}

    def words(self) -> Iterator[str]:
        while self._rest:
            word = self._next_word()
            if word in ("(", "[", "{"):
                self._brackets.append(self._read[-1] in MEASURES)
            elif word in (")", "]", "}"):
                self._brackets[-1:] = []
            elif word == "," and not self._brackets:
                word = "" if re.match(r"(and|or)\b", self._rest) else "and"
            if word in ("and", "or") or word in self._names.values():
                self._subject = word
            self._read.append(word)
            yield word

    def _next_word(self) -> str:
        if found := _QUOTED.match(self._rest):
            return self._taken(found.end(), repr(found[found.lastindex or 0]))
        if self._brackets[-1:] == [True] and (found := _KEYWORD.match(self._rest)):
            self._subject = found[1]
            return self._taken(found.end(), f"{found[1]}=")
        if self._read[-1] in COMPARISONS or not self._brackets:
            self._mend_decimal_comma()
        options = self._options()
        if (known := self._longest(options, self._phrases)) and not (_NUMBER.match(self._rest) and not options):
            return self._taken(*known)
        if found := _NUMBER.match(self._rest):
            # A percentage keeps its digits, since `about` reads its precision from them.
            return self._taken(found.end(), str(Decimal(found[1]).scaleb(-2)) if found[2] else found[1])
        raise InputError(self._why_unknown(options))

    def _taken(self, length: int, word: str) -> str:
        self._before_word = self._rest
        self._rest = self._rest[length:].lstrip()
        return word

    def _mend_decimal_comma(self) -> None:
        if found := _DECIMAL_COMMA.match(self._rest):
            whole, fraction = found.groups()
            if len(fraction) == 3 and whole != "0":
                raise InputError(f"“{found[0]}” may mean {whole}{fraction} or {whole}.{fraction}. Write one of those.")
            self._rest = self._rest.replace(",", ".", 1)

    def _options(self) -> dict[str, str]:
        if isinstance(settings_of(self._experiment).get(self._subject), Switch):
            return _SWITCHED
        options = options_of(self._subject, self._experiment)
        return {said: repr(key) for key, label in options.items() for said in (key, label)}

    def _longest(self, *vocabularies: Mapping[str, str]) -> tuple[int, str] | None:
        """Find the longest phrase that the rest begins with. Capitals count only between equals, such as C and c."""
        rest = _plain(self._rest)
        matches = [
            (len(phrase), self._rest.startswith(phrase), meaning)
            for vocabulary in vocabularies
            for phrase, meaning in vocabulary.items()
            if rest.startswith(_plain(phrase)) and not re.match(r"\w\w", self._rest[len(phrase) - 1 :])
        ]
        best = max(matches, key=lambda match: match[:2], default=None)
        return (best[0], best[2]) if best else None

    def _why_unknown(self, options: Mapping[str, str]) -> str:
        found = _WORDS.match(self._rest)
        if not found:
            sign = self._rest[0]
            if sign in "'\"“‘":
                return f"The quotation mark in {self._rest:.30} is never closed."
            return f"“{sign}” has no meaning here. A condition compares with <, ≤, >, ≥, = or ≠, and has + − × /."
        if self._read[-1] in ("True", *self._names.values()) and not options:
            # The first word of a misspelt name may be a name itself.
            found = _WORDS.match(self._before_word) or found
        said = _COMPARED.split(found[0])[0][:40]
        if options and self._read[-1] != self._subject:
            return f"“{said}” is no option of {self._subject}. The nearest is “{_nearest(said, options)}”."
        nearest = _nearest(said, self._names)
        return f"There is no measure or setting '{said}' in this scene. The nearest is '{nearest}'."


def _names_in(experiment: Experiment) -> dict[str, str]:
    """Map all that may be typed for a measure or a setting to its name. A name wins over a label."""
    names = {label: name for name, label in _OTHER_LABELS.items()}
    settings = settings_of(experiment)
    for name, parameter in reversed(settings.items()):
        for said in (parameter.symbol, parameter.label, f"{parameter.label} {parameter.symbol}".strip()):
            names[said] = name
    prefixed = [prefix + name for name in settings for prefix in ("data_", "prepare_")]
    own = [*MEASURES, *FUNCTIONS, *_OTHER_LABELS, *settings, *(name for name in prefixed if is_known(name, experiment))]
    return {name: name for name in own} | {said: name for said, name in names.items() if said and said not in own}


def _plain(text: str) -> str:
    return re.sub(r"[\s_]|(?<=[^\W\d])-(?=[^\W\d])", " ", text.lower())


def _nearest(said: str, vocabulary: Mapping[str, str]) -> str:
    if said.lower().endswith("accuracy") and "test_error" in vocabulary:
        return "train error" if said.lower().startswith("train") else "test error"
    return get_close_matches(_plain(said), list(map(_plain, vocabulary)), n=1, cutoff=0)[0]
