"""The cards of the methods that use unlabelled objects share these words."""

from typing import TypeVar

from mllab.criteria.features import feature_note
from mllab.data.sample import Sample
from mllab.data.scaling import Scaler
from mllab.model.view import MethodView
from mllab.schools.common.remarks import scaling_remark, sign_remark, width_remark
from mllab.schools.connectionism.partly_labelled import PartlyLabelledSettings, every_object

AnySettings = TypeVar("AnySettings", bound=PartlyLabelledSettings, covariant=True)


def unlabelled_remark(data: Sample) -> str:
    """Add this to a sentence where unlabelled objects are welcome but not the point."""
    return "" if len(data.unlabelled) else " There are no unlabelled objects."


def unlabelled_hint(data: Sample) -> str:
    return "" if len(data.unlabelled) else "Draw some with the unlabelled brush, or lower the share labelled."


class PartlyLabelledView(MethodView[AnySettings]):
    def find(self, classes: int) -> str:
        inputs = "f(u)" if self.method.degree > 1 else "x"
        form = "⟨w, φ(x)⟩" if self.method.is_radial else f"w₀ + ⟨w, {inputs}⟩"
        return f"Weights of g = {form} for each class" if classes > 2 else f"Weights of g = {form}"

    @property
    def feature_note(self) -> str:
        if self.method.is_radial:
            return "φ holds Gaussian bumps on objects, labelled or not, divided by their sum."
        return feature_note("polynomial", self.method.degree)

    def remarks(self, data: Sample) -> list[str]:
        is_straight = not self.method.is_radial and self.method.degree == 1
        scaling = scaling_remark("x", Scaler.near_origin(every_object(data))) if is_straight else ""
        return [sign_remark(data), scaling, width_remark(data)]
