"""Every method with the kernel trick shares these parameters."""

from dataclasses import dataclass
from math import comb
from typing import ClassVar

from mllab.base.parameters import AUTO, Auto, choice, real, whole
from mllab.criteria.kernels import LINEAR, POLYNOMIAL, RADIAL, Kernel
from mllab.data.sample import Sample
from mllab.model.method import Method


@dataclass(frozen=True, kw_only=True)
class KernelSettings(Method):
    usual_sharpness: ClassVar[float] = 4
    """This is the radial kernel's automatic γ for up to two features of total variance 1."""

    kernel: str = choice(
        "Kernel", "rbf", {"linear": "Linear", "poly": "Polynomial", "rbf": "Radial (RBF)"}, "The inner product K(x, z)."
    )
    gamma: float | Auto = real(
        "Sharpness",
        AUTO,
        (0.01, 100),
        "The larger, the more local. Auto is a number over the features' total variance: 4 for two features, falling "
        "to 1 from eight on, and ½ for one class. For a polynomial it is 1 over ⟨x, x⟩.",
        log=True,
        limits=(1e-30, 1e30),
        symbol="γ",
        in_data_units=True,
        when=lambda method: method.kernel != "linear",
    )
    degree: int = whole(
        "Degree", 3, (1, 10), "Of the polynomial.", symbol="d", when=lambda method: method.kernel == "poly"
    )
    coef0: float = real(
        "Free term",
        1.0,
        (0, 5),
        "Above zero, the polynomial has terms of lower degree too.",
        limits=(0, 1e6),
        symbol="r",
        when=lambda method: method.kernel == "poly",
        rare=True,
    )

    @property
    def capacity(self) -> str:
        return {"linear": "kernel", "poly": "degree", "rbf": "gamma"}[self.kernel]

    def vc_dimension(self, data: Sample) -> int | None:
        degree = 1 if self.kernel == "linear" else self.degree
        return None if self.kernel == "rbf" else comb(data.features + degree, degree)

    def automatic(self, name: str, data: Sample) -> float:
        if name != "gamma":
            return super().automatic(name, data)
        if self.kernel == "rbf":
            # Among many features all objects are about equally far apart, and a sharp kernel would join none of them.
            sharpness = min(self.usual_sharpness, max(1, 8 / data.features))
            size = data.X.var(axis=0).sum()
        else:
            sharpness = 1
            size = (data.X**2).mean(axis=0).sum()
        return float(f"{sharpness / max(size, 1e-200):.2g}") if size else 1.0

    def kernel_for(self, data: Sample) -> Kernel:
        if self.kernel == "rbf":
            return Kernel(RADIAL, self.settled("gamma", data))
        data.require_moderate_scale()
        if self.kernel == "linear":
            return Kernel(LINEAR)
        return Kernel(POLYNOMIAL, self.settled("gamma", data), self.coef0, self.degree)
