"""The cards of all methods with the kernel trick state the kernel alike."""

from mllab.schools.analogism.kernel_settings import KernelSettings


def kernel_formula(method: KernelSettings) -> str:
    """Write the chosen kernel in LaTeX."""
    forms = {"linear": "⟨x,z⟩", "poly": rf"(\gamma⟨x,z⟩+r)^{{{method.degree}}}", "rbf": r"e^{-\gamma‖x-z‖^2}"}
    return "K(x,z)=" + forms[method.kernel]
