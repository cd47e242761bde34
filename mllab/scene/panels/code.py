"""The Code panel: the source of the functions that make one step, under the formulas that they carry out."""

from functools import lru_cache

from mllab.figures.figure import Code, Span, Syntax
from mllab.model.source import Excerpt
from mllab.model.view import method_view
from mllab.scene.context import RenderContext


def code(context: RenderContext) -> Code:
    method = context.experiment.method
    return highlighted(context.memo.get("code", None, lambda: method_view(method).excerpt(context.run.sample)))


@lru_cache(maxsize=8)
def highlighted(excerpt: Excerpt) -> Code:
    lines = [[Span(excerpt.title, "title")]]
    lines += [[Span(formula, "formula")] for formula in excerpt.formulas.splitlines()]
    for function in excerpt.functions:
        lines += [[], *_spans_by_line(function)]
    rows = [["".join(span.text for span in line)] for line in lines]
    return Code(["code"], rows, "From " + ", ".join(excerpt.files), lines=lines)


def _spans_by_line(source: str) -> list[list[Span]]:
    from pygments.lexers.python import PythonLexer
    from pygments.token import Comment, Keyword, Name, Number, Operator, String

    kinds: dict[object, Syntax] = {
        Comment: "comment",
        String.Doc: "comment",
        String: "literal",
        Number: "literal",
        Keyword: "keyword",
        Operator.Word: "keyword",
        Name.Function: "function",
    }
    lines: list[list[Span]] = [[]]
    for token, text in PythonLexer(ensurenl=False).get_tokens(source):
        # A token's kind is that of the nearest of its ancestors that has one.
        known = [kinds[each] for each in token.split() if each in kinds]
        syntax: Syntax = known[-1] if known else "plain"
        first, *others = text.split("\n")
        lines[-1].append(Span(first, syntax))
        lines += [[Span(other, syntax)] for other in others]
    return lines
