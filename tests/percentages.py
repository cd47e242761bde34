"""What a lesson's words say of shares, and what its claims and goals say of them, in one form that can be compared."""

import ast
import re
from itertools import pairwise

# These are shares only where errors are counted. A mean squared error is no percentage.
ERRORS = {"train_error", "test_error", "validation_error", "true_error", "bayes_error", "error_on"}
ERROR_COLUMNS = {("Error", "validation"), ("Labellings", "error"), ("Held-out error", "mean"), ("VC bound", "bound")}
SHARES = {"share_below", "held_out", "share_labelled", "balance", "label_noise", "outliers"}
SHARE_COLUMNS = {("Explained variance", "share"), ("# of the variance", "Explained variance")}
READS_A_COLUMN = {"first", "last", "least", "most", "mean", "cell", "said"}

WORDS = {"under": "<", "below": "<", "nearly": "<", "at most": "<", "over": ">", "above": ">", "at least": ">"}
SIGNS = {ast.Lt: "<", ast.LtE: "<", ast.Gt: ">", ast.GtE: ">", ast.Eq: "="}
MIRRORED = {"<": ">", ">": "<", "=": "="}


def stated(*texts):
    """Find each percentage with its sign: 'under 5%' is ('<', 5), and a bare '5%' is ('=', 5)."""
    found = re.findall(rf"(?:\b({'|'.join(WORDS)}) )?(\d+\.?\d*) ?(?:\\?%|per ?cent)", " ".join(texts).lower())
    return {(WORDS.get(word, "="), float(figure)) for word, figure in found}


def claimed(conditions, counts_errors):
    """Find each number that a condition compares with a share: `test_error < 0.05` is ('<', 5)."""
    names = SHARES | ERRORS if counts_errors else SHARES
    columns = SHARE_COLUMNS | ERROR_COLUMNS if counts_errors else SHARE_COLUMNS

    def is_share(node):
        match node:
            case ast.Call(ast.Name("called"), [_, _, ast.Constant("%")]):
                return True
            case ast.Call(ast.Name(name), [ast.Constant(title), ast.Constant(column), *_]) if name in READS_A_COLUMN:
                return (title, column) in columns
            case ast.Name(name) | ast.Call(ast.Name(name)):
                return name in names
        return False

    def compared(left, sign, right):
        match left, right:
            case _, ast.Constant(figure) if is_share(left):
                yield sign, figure
            case _, ast.BinOp(ast.Constant(figure), ast.Mult(), ast.Name("points" | "training_points")):
                yield sign, figure
            case ast.Call(ast.Name("abs"), [ast.BinOp(share, ast.Sub(), ast.Constant(figure))]), ast.Constant(slack):
                if is_share(share) and sign == "<" and slack <= 0.02:
                    yield "=", figure

    found = []
    for condition in conditions:
        match ast.parse(condition.strip(), mode="eval").body:
            case ast.Call(ast.Name("about"), [value, figure]):
                found += compared(value, "=", figure)
            case ast.Compare(first, operators, others):
                for operator, (left, right) in zip(operators, pairwise([first, *others]), strict=True):
                    if sign := SIGNS.get(type(operator)):
                        found += [*compared(left, sign, right), *compared(right, MIRRORED[sign], left)]
    return {(sign, round(100 * figure, 9)) for sign, figure in found}
