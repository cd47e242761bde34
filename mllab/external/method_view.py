"""How an external method is shown: its own criterion on the card, and its own code where that is at hand."""

import ast
from textwrap import dedent

from mllab.data.sample import Sample
from mllab.external.method import ExternalMethod
from mllab.external.student import StudentsMethod
from mllab.model.source import Excerpt
from mllab.model.view import Card, Functions, MethodView, shows


@shows(ExternalMethod)
class ExternalMethodView(MethodView[ExternalMethod]):
    def card(self, classes: int) -> Card:
        spec = self.method.method_spec
        return Card(self.method.idea, spec.criterion, f"It is defined in {spec.origin}.")

    def code(self, data: Sample) -> Functions:
        return []

    def excerpt(self, data: Sample) -> Excerpt:
        """A student's functions are read from the text that was loaded, since the file may have changed."""
        spec = self.method.method_spec
        if not isinstance(spec, StudentsMethod):
            return Excerpt(f"The code of {spec.name} is in {spec.origin}, outside the lab.", "", (), (spec.origin,))
        text = spec.script.text
        module = ast.parse(text)
        classes = (node for node in module.body if isinstance(node, ast.ClassDef))
        statements = [*module.body, *(node for each in classes for node in each.body)]
        functions = [node for node in statements if isinstance(node, ast.FunctionDef)]
        sources = tuple(dedent(ast.get_source_segment(text, node, padded=True) or "") for node in functions)
        return Excerpt(spec.idea, "", sources, (spec.script.path.name,))
