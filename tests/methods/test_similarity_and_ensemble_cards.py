"""A step of each method of Analogism and Compositionism, worked by hand from its card, equals the lab's.

Each test first checks that the card says what the computation then does.
"""

import numpy as np
import pytest
from scipy.integrate import trapezoid
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp, softmax
from scipy.stats import norm
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import mllab
from mllab.model.view import method_view

RNG = np.random.default_rng(3)
# scikit-learn's trees work in single precision.
X = RNG.normal(size=(30, 2)).astype(np.float32).astype(float)
VALUES = 3 + 2 * X[:, 0] + X[:, 1] ** 2 + RNG.normal(size=30)
ANSWERS = {0: VALUES, 2: (VALUES > 4.5).astype(int), 3: np.digitize(VALUES, [3, 5])}
SPOT = np.array([[0.3, -0.2]])
DISTANCES = np.linalg.norm(X - SPOT, axis=1)
SQUARES = ((X[:, None] - X) ** 2).sum(axis=2)
KERNELS = {
    "rbf": (r"e^{-\gamma‖x-z‖^2}", np.exp(-0.5 * SQUARES)),
    "poly": (r"(\gamma⟨x,z⟩+r)^{3}", (0.5 * X @ X.T + 1) ** 3),
    "linear": ("=⟨x,z⟩", X @ X.T),
}
WINDOWS = {
    "gaussian": ("e^{-r^2/2}", lambda r: np.exp(-(r**2) / 2)),
    "epanechnikov": ("(1-r^2)_+", lambda r: np.maximum(1 - r**2, 0)),
    "quartic": ("(1-r^2)_+^2", lambda r: np.maximum(1 - r**2, 0) ** 2),
    "triangular": ("(1-|r|)_+", lambda r: np.maximum(1 - r, 0)),
    "rectangular": ("[|r|<1]", lambda r: 1.0 * (r < 1)),
}
MARGIN_LOSSES = {
    "logistic": lambda M: np.log2(1 + np.exp(-M)),
    "exponential": lambda M: np.exp(-M),
    "quadratic": lambda M: (1 - M) ** 2,
    "hinge": lambda M: np.maximum(1 - M, 0),
    "sigmoid": lambda M: 2 / (1 + np.exp(M)),
    "robust": lambda M: np.log2(1 + np.maximum(1 - M, 0) ** 2),
}
RESIDUAL_LOSSES = {
    "quadratic": lambda e: e**2,
    "absolute": np.abs,
    "quantile": lambda e: np.maximum(-0.75 * e, 0.25 * e),
    "epsilon": lambda e: np.maximum(np.abs(e) - 0.3, 0),
    "huber": lambda e: (e**2 - np.maximum(np.abs(e) - 0.5, 0) ** 2) / 2,
    "cauchy": lambda e: 0.125 * np.log(1 + 4 * e**2),
    "meshalkin": lambda e: 1 - np.exp(-(e**2)),
}


def fitted(id, classes, *says, **settings):
    """The model of a method whose card says all these things."""
    method = mllab.method(id, **{"task": "classify" if classes else "regress"} | settings)
    card = method_view(method).card(classes)
    for words in says:
        assert words in " ".join([card.find, *card.criterion, card.note])
    return method.fit(X, ANSWERS[classes]).model


def targets(classes):
    return np.eye(classes)[ANSWERS[classes]] if classes else VALUES[:, None]


def losses(loss, classes, outputs, multiclass="auto"):
    """Each object's, from outputs of shape (objects, 1 or classes)."""
    y = ANSWERS[classes]
    if not classes:
        return RESIDUAL_LOSSES[loss](outputs[:, 0] - y)
    if classes == 2:
        return MARGIN_LOSSES[loss]((2 * y - 1) * outputs[:, 0])
    margins = outputs[np.arange(30), y][:, None] - outputs
    if multiclass == "auto" and loss == "logistic":
        return logsumexp(-margins, axis=1) / np.log(2)
    over_rivals = margins[targets(classes) == 0].reshape(30, -1)
    if multiclass == "worst_rival":
        return MARGIN_LOSSES[loss](over_rivals.min(axis=1))
    return MARGIN_LOSSES[loss](over_rivals).sum(axis=1)


def derivatives(each_loss, outputs, step=1e-4):
    """The first and the second, by each output."""
    moves = step * np.eye(outputs.shape[1])
    up, down = (np.column_stack([each_loss(outputs + sign * move) for move in moves]) for sign in (1, -1))
    return (up - down) / (2 * step), (up + down - 2 * each_loss(outputs)[:, None]) / step**2


def outputs_of(model):
    scores = model.scores(X)
    return np.diff(scores) if scores.shape[1] == 2 else scores


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize("weights", ["uniform", "rank", "distance"])
@pytest.mark.parametrize(("metric", "formula", "order"), [("minkowski", "^{1/3}", 3), ("chebyshev", r"\max_j", np.inf)])
def test_knn(classes, weights, metric, formula, order):
    distances = np.linalg.norm(X - SPOT, order, axis=1)
    nearest = np.argsort(distances)[:5]
    says, w = {
        "uniform": (r"\sum_{i=1}^k", np.ones(5)),
        "rank": (r"\frac{k+1-i}{k}", (6 - np.arange(1, 6)) / 5),
        "distance": (r"\frac{1}{\rho(x,x^{(i)})}", 1 / distances[nearest]),
    }[weights]
    model = fitted("knn", classes, says, formula, weights=weights, metric=metric, p=3)
    assert np.allclose(model.scores(SPOT), w @ targets(classes)[nearest] / w.sum())


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize("kernel", WINDOWS)
@pytest.mark.parametrize("width", ["fixed", "variable"])
def test_parzen(classes, kernel, width):
    formula, K = WINDOWS[kernel]
    says, h = ("{h}", 0.9) if width == "fixed" else (r"\rho(x,x^{(k+1)})", np.sort(DISTANCES)[6])
    model = fitted("parzen", classes, formula, says, kernel=kernel, width=width, h=0.9, k=6)
    w = K(DISTANCES / h * (1 + 1e-12))
    assert np.allclose(model.scores(SPOT), w @ targets(classes) / w.sum())


@pytest.mark.parametrize("kernel", WINDOWS)
@pytest.mark.parametrize("width", ["fixed", "variable"])
def test_parzens_density(kernel, width):
    formula, K = WINDOWS[kernel]
    says, h = ("V(h)", 0.9) if width == "fixed" else (r"h_i=\rho(x_i,x_i^{(k)})", np.sort(SQUARES)[:, 6] ** 0.5)
    model = fitted("parzen", 0, formula, says, task="density", kernel=kernel, width=width, h=0.9, k=6)
    r = np.linspace(0, 8, 80_001)
    volumes = trapezoid(2 * np.pi * r * K(r), r) * h**2
    assert np.exp(model.log_density(SPOT)) == pytest.approx(np.mean(K(DISTANCES / h) / volumes), rel=1e-3)


@pytest.mark.parametrize("kernel", [*WINDOWS, "inverse"])
def test_potentials(kernel):
    formula, K = WINDOWS.get(kernel, (r"\frac{1}{1+r^2}", lambda r: 1 / (1 + r**2)))
    rule = r"M_i\leq 0\;\Rightarrow\;\gamma_i\leftarrow\gamma_i+1"
    model = fitted("potentials", 3, formula, rule, kernel=kernel, h=2, corrections=8, keep_best=False)
    charges = np.zeros(30)
    for i, _ in model.history:
        field = (charges * K(SQUARES[i] ** 0.5 / 2)) @ targets(3)
        assert field[ANSWERS[3][i]] <= np.delete(field, ANSWERS[3][i]).max()
        charges[i] += 1
    assert np.allclose(model.scores(SPOT), (charges * K(DISTANCES / 2)) @ targets(3))


def test_prototypes():
    model = fitted("prototypes", 3, r"g_y(x)\propto1/\min", "adds the object of U with the least margin")
    first = model.prototypes[:3]
    assert ANSWERS[3][first].tolist() == [0, 1, 2]
    others = np.setdiff1d(np.flatnonzero(model.kept), first)
    g = SQUARES[np.ix_(others, first)] ** -0.5
    g /= g.sum(axis=1, keepdims=True)
    own = targets(3)[others]
    margins = (g * own).sum(axis=1) - (g * (1 - own)).max(axis=1)
    assert model.prototypes[3] == others[margins.argmin()]
    assert model.history[3].margin == pytest.approx(margins.min())


def best_between(gain, low, high):
    return minimize_scalar(lambda t: -gain(t), bounds=(low, high), options={"xatol": 1e-10}).x


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_svm(kernel, classes):
    formula, K = KERNELS[kernel]
    gain = r"\sum_i\alpha_i" if classes else r"\sum_i(y_i\beta_i-\epsilon\alpha_i)"
    dual = gain + r"-\frac{1}{2}{‖w‖}^2\to\max,\;\alpha_i\le C"
    model = fitted("svm", classes, formula, dual, kernel=kernel, gamma=0.5, C=2, epsilon=0.4).at_step(1)
    machine = model.machine(0)
    pair = np.sign(machine.coefficients)
    assert sorted(pair[pair != 0]) == [-1, 1]
    rise = 2 if classes else pair @ VALUES - 2 * 0.4
    alpha = best_between(lambda alpha: rise * alpha - alpha**2 * (pair @ K @ pair) / 2, 0, 2)
    assert np.allclose(machine.coefficients, alpha * pair, atol=1e-6)
    if classes < 3:
        assert np.allclose(outputs_of(model)[:, 0], machine.intercept + K @ machine.coefficients)


def test_svm_with_a_hard_margin():
    model = fitted("svm", 2, r"M_i\ge1", r"\sum_i\alpha_i-\frac{1}{2}{‖w‖}^2\to\max ", margin="hard", gamma=0.5)
    coefficients = model.at_step(1).machine(0).coefficients
    pair = np.sign(coefficients)
    assert np.allclose(coefficients, pair * 2 / (pair @ KERNELS["rbf"][1] @ pair))


@pytest.mark.parametrize("kernel", KERNELS)
def test_svdd(kernel):
    formula, K = KERNELS[kernel]
    dual = r"\sum_i\alpha_iK(x_i,x_i)-{‖c‖}^2\to\max,\;0\le\alpha_i\le\frac{1}{\nu\ell}"
    model = fitted("svdd", 0, formula, dual, task="density", kernel=kernel, gamma=0.5, nu=0.2)
    before, after = model.at_step(0).alphas, model.at_step(1).alphas
    pair = np.sign(after - before)
    room = min(1 / 6 - before[pair > 0].item(), before[pair < 0].item())
    moved = best_between(lambda t: (alphas := before + t * pair) @ K.diagonal() - alphas @ K @ alphas, 0, room)
    assert np.allclose(after, before + moved * pair, atol=1e-6)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("classes", "loss"), [(0, "quadratic"), (0, "huber"), (2, "logistic"), (3, "exponential")])
@pytest.mark.parametrize("optimiser", ["gd", "sgd", "momentum"])
def test_kernel_descent(kernel, classes, loss, optimiser):
    formula, K = KERNELS[kernel]
    says = [formula, r"\beta_i\leftarrow(1-2h\tau)\beta_i-" + (r"\frac{h}{\ell}" if optimiser == "gd" else r"h\,s_i")]
    says += [r"+0.9\,\Delta\beta_i"] * (optimiser == "momentum")
    settings = {"kernel": kernel, "gamma": 0.5, "loss": loss, "optimiser": optimiser, "batch": 5}
    model = fitted("kernel_descent", classes, *says, rate=0.01, tau=0.3, steps=3, **settings)
    older, old, new = (model.at_step(step).matrix for step in (1, 2, 3))
    slopes, _ = derivatives(lambda outputs: losses(loss, classes, outputs), old[0] + K @ old[1:])
    kept = (1 - 2 * 0.01 * 0.3) * old[1:] + 0.9 * (optimiser == "momentum") * (old - older)[1:]
    # The batch is random, so the rule is solved for each object's share of it, which must be whole draws.
    draws = (kept - new[1:]) / (0.01 * slopes) * (30 if optimiser == "gd" else 5)
    assert np.allclose(draws, 1 if optimiser == "gd" else draws[:, :1].round(), atol=1e-4)
    assert draws[:, 0].sum() == pytest.approx(30 if optimiser == "gd" else 5, abs=1e-3)


def test_kmeans():
    says = r"a_i=\arg\min_j‖x_i-\mu_j‖", r"\mu_j=\frac{1}{\ell_j}\sum_{a_i=j}x_i"
    model = fitted("kmeans", 0, *says, task="cluster", k=3, start=X[:3].ravel())
    nearest = SQUARES[:, :3].argmin(axis=1)
    assert np.allclose(model.at_step(2).centres, [X[nearest == j].mean(axis=0) for j in range(3)])


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("base", ["tree", "naive_bayes"])
@pytest.mark.parametrize("shrinkage", [1, 0.5])
def test_adaboost(classes, base, shrinkage):
    says = [
        r"w_i\leftarrow w_i\,e^{2\alpha_t[b_t(x_i)\ne y_i]}",
        r"\frac{1}{2}" if shrinkage == 1 else r"\frac{\nu}{2}",
    ]
    says += ["weighted Gini"] * (base == "tree") + ["(|Y|-1)"] * (classes > 2)
    model = fitted("adaboost", classes, *says, base=base, shrinkage=shrinkage, rounds=2, max_depth=1)
    y, w = ANSWERS[classes], np.ones(30)
    assert len(model.members) == 2
    for voter in model.rounds:
        answers = voter.member.scores(X).argmax(axis=1)
        if base == "tree":
            assert (answers == DecisionTreeClassifier(max_depth=1).fit(X, y, w).predict(X)).all()
        error = w[answers != y].sum() / w.sum()
        vote = shrinkage / 2 * np.log((classes - 1) * (1 - error) / error)
        assert voter.vote == pytest.approx(vote)
        w = w * np.exp(2 * vote * (answers != y))


def boosting_step(classes, loss, *says, multiclass="auto", **settings):
    """The second round: the losses as a function, the outputs before it, the member's values, and the model."""
    settings = {"loss": loss, "multiclass": multiclass, "rounds": 2, "max_depth": 1, "shrinkage": 0.1} | settings
    model = fitted("gradient_boosting", classes, r"r_i=-\partial L_i/\partial", *says, **settings)
    before = outputs_of(model.at_step(1))
    return (
        (lambda outputs: losses(loss, classes, outputs, multiclass)),
        before,
        (outputs_of(model) - before) / 0.1,
        model,
    )


def leaves_of(model, residuals=None):
    """Of the second tree. Given the residuals, no other stump fits them better by least squares."""
    numbers = model.members[1].tree.leaves(X)
    leaves = [numbers == each for each in np.unique(numbers)]
    if residuals is not None:
        best = DecisionTreeRegressor(max_depth=1).fit(X, residuals).predict(X).reshape(residuals.shape)
        squares = sum(((residuals[leaf] - residuals[leaf].mean(axis=0)) ** 2).sum() for leaf in leaves)
        assert squares == pytest.approx(((residuals - best) ** 2).sum())
    return leaves


@pytest.mark.parametrize(
    ("classes", "loss"), [(0, "quadratic"), (2, "logistic"), (2, "exponential"), (2, "quadratic"), (3, "logistic")]
)
@pytest.mark.parametrize("settings", [{}, {"oblivious": True}, {"subsample": 0.6}, {"ordered": True}])
def test_gradient_boosting_by_newtons_steps(classes, loss, settings):
    says = [r"\frac{\sum_{i\in V}r_i}{\sum_{i\in V}\partial^2L_i/", "Newton's step", "₀ is the best constant"]
    says += [r"\frac{|Y|-1}{|Y|}"] * (classes > 2) + ["Only the objects drawn"] * ("subsample" in settings)
    says += ["The questions alone"] * ("ordered" in settings)
    each_loss, before, member, model = boosting_step(classes, loss, *says, **settings)
    assert np.allclose(derivatives(each_loss, outputs_of(model.at_step(0)))[0].sum(axis=0), 0, atol=1e-5)
    slopes, curvatures = derivatives(each_loss, before)
    drawn = model.rounds[1].drawn if "subsample" in settings else True
    by_chance = "subsample" in settings or "ordered" in settings
    for leaf in leaves_of(model, None if by_chance else -slopes):
        step = -slopes[leaf & drawn].sum(axis=0) / curvatures[leaf & drawn].sum(axis=0)
        assert np.allclose(member[leaf], step * (2 / 3 if classes > 2 else 1), atol=1e-4)


@pytest.mark.parametrize("loss", ["hinge", "sigmoid"])
@pytest.mark.parametrize(("classes", "length", "says"), [(2, 4, r"=4\cdot"), (3, 2, r"\frac{4}{|Y|-1}")])
def test_gradient_boosting_by_plain_steps(loss, classes, length, says):
    each_loss, before, member, model = boosting_step(classes, loss, says, r"\frac{1}{|V|}\sum_{i\in V}r_i", "g₀ is 0")
    assert not outputs_of(model.at_step(0)).any()
    slopes, _ = derivatives(each_loss, before)
    for leaf in leaves_of(model, -slopes):
        assert np.allclose(member[leaf], -length * slopes[leaf].mean(axis=0), atol=1e-6)


def assert_goes_the_best_length(each_loss, before, member, direction, where, longest):
    length = np.abs(member[where]).max()
    direction = direction / np.abs(direction[where]).max()
    assert np.allclose(member[where], length * direction[where], atol=1e-5)

    def total(length):
        return each_loss(before + length * direction)[where].sum()

    best = min(np.linspace(0, longest, 1000), key=total)
    assert length <= longest + 1e-9
    assert total(length) <= max(total(0.99 * best), total(1.01 * best)) + 1e-9


@pytest.mark.parametrize(
    ("classes", "loss", "multiclass"),
    [
        *((0, loss, "auto") for loss in RESIDUAL_LOSSES if loss != "quadratic"),
        (2, "robust", "auto"),
        (3, "exponential", "auto"),
        (3, "logistic", "rival_sum"),
        (3, "logistic", "worst_rival"),
    ],
)
def test_gradient_boosting_by_a_search(classes, loss, multiclass):
    says = [r"b_t(V)=\lambda\cdot\frac{1}{|V|}\sum_{i\in V}r_i", "λ ≥ 0 of least loss", *["|b| = 4"] * bool(classes)]
    each_loss, before, member, model = boosting_step(classes, loss, *says, multiclass=multiclass)
    slopes, _ = derivatives(each_loss, before, 1e-7)
    for leaf in leaves_of(model, -slopes):
        direction = np.tile(-slopes[leaf].mean(axis=0), (30, 1))
        assert_goes_the_best_length(each_loss, before, member, direction, leaf, 4 if classes else 10)


@pytest.mark.parametrize(("classes", "loss"), [(0, "absolute"), (2, "hinge"), (3, "logistic")])
def test_gradient_boosting_of_another_method(classes, loss):
    each_loss, before, member, _ = boosting_step(classes, loss, r"b_t=\lambda f_t", "of least loss", base="linear")
    fit = LinearRegression().fit(X, -derivatives(each_loss, before, 1e-7)[0]).predict(X)
    assert_goes_the_best_length(each_loss, before, member, fit, slice(None), 4 if classes else 10)


@pytest.mark.parametrize(
    ("id", "classes", "says", "settings"),
    [
        ("bagging", 0, "a bootstrap sample", {}),
        ("bagging", 3, "share of the draws in the leaf", {}),
        ("bagging", 3, "a random subsample and random features", {"replacement": False, "share": 0.7, "subspace": 0.5}),
        ("forest", 0, "I is the variance", {"max_features": 2}),
        ("forest", 3, "I is Gini's index", {"max_features": 2}),
        ("forest", 3, "I is the entropy", {"max_features": 2, "criterion": "entropy"}),
    ],
)
def test_bagging_and_the_forest(id, classes, says, settings):
    model = fitted(id, classes, r"\frac{1}{T}\sum_{t=1}^{T}b_t(", says, trees=3, max_depth=1, **settings)
    answers = []
    for _, counts, features in model.rounds:
        seen = slice(None) if features is None else features
        tree = (
            DecisionTreeClassifier(criterion=settings.get("criterion", "gini")) if classes else DecisionTreeRegressor()
        )
        tree.set_params(max_depth=1).fit(X[:, seen], ANSWERS[classes], counts)
        answers.append((tree.predict_proba if classes else tree.predict)(SPOT[:, seen]))
    assert np.allclose(model.scores(SPOT), np.mean(answers, axis=0))


def test_bagging_of_another_method():
    model = fitted("bagging", 0, "the base method's fit to a bootstrap sample", base="linear", trees=3)
    answers = [LinearRegression().fit(X, VALUES, counts).predict(SPOT) for _, counts, _ in model.rounds]
    assert np.allclose(model.scores(SPOT), np.mean(answers))


def members_answers(classes, at, rows=slice(None)):
    """Shape (2, objects, outputs): of five nearest neighbours, and of least squares or naive Bayes."""
    task, y = "classify" if classes else "regress", ANSWERS[classes]
    members = [mllab.method(id, task=task).fit(X[rows], y[rows]) for id in members_for(classes)]
    return np.array([member.probabilities(at) if classes else member.scores(at) for member in members])


def members_for(classes):
    return ["knn", "naive_bayes" if classes else "linear"]


def left_out_answers(classes):
    return np.concatenate([members_answers(classes, X[[i]], np.arange(30) != i) for i in range(30)], axis=1)


@pytest.mark.parametrize(("classes", "ballots"), [(0, "answers"), (2, "answers"), (3, "answers"), (3, "probabilities")])
@pytest.mark.parametrize("weights", ["equal", "error"])
def test_voting(classes, ballots, weights):
    answers, held_out = members_answers(classes, SPOT)[:, 0], left_out_answers(classes)
    if weights == "equal":
        says, alphas = r"\alpha_t=1/T", np.ones(2)
    elif classes:
        errors = np.mean(held_out.argmax(axis=2) != ANSWERS[classes], axis=1)
        says = "(|Y|-1)" * (classes > 2) + r"(1-\varepsilon_t)}{\varepsilon_t}"
        alphas = np.log((classes - 1) * (1 - errors) / errors)
    else:
        says, alphas = r"1/\varepsilon_t", 1 / np.mean((held_out[..., 0] - VALUES) ** 2, axis=1)
    if classes and ballots == "answers":
        answers = np.eye(classes)[answers.argmax(axis=1)]
    model = fitted("voting", classes, says, members=members_for(classes), weights=weights, ballots=ballots, folds=30)
    assert np.allclose(model.scores(SPOT), alphas @ answers / alphas.sum())


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize("form", ["plain", "feature_weighted"])
@pytest.mark.parametrize("out_of_fold", [False, True])
def test_stacking(classes, form, out_of_fold):
    says = [r"F(x)=\bar{y}+\sum_t", r"+\tau S", "S = Σ ‖yᵢ − ȳ‖²"]
    says += ["f are standardised"] * (form != "plain") + ["out of fold"] * out_of_fold
    settings = {"members": members_for(classes), "form": form, "out_of_fold": out_of_fold, "folds": 30, "tau": 0.1}
    model = fitted("stacking", classes, *says, **settings)
    mean, width = targets(classes).mean(axis=0), 1 if form == "plain" else 3

    def terms(at, answers):
        f = np.column_stack([np.ones(len(at)), (at - X.mean(axis=0)) / X.std(axis=0)])[:, :width]
        return np.einsum("ij,tik->ikjt", f, answers - mean).reshape(-1, 2 * width)

    design = terms(X, left_out_answers(classes) if out_of_fold else members_answers(classes, X))
    y, simple = (targets(classes) - mean).ravel(), np.append([0.5, 0.5], np.zeros(2 * width - 2))
    root = np.sqrt(0.1 * y @ y)
    v = np.linalg.lstsq(np.vstack([design, root * np.eye(2 * width)]), np.append(y, root * simple))[0]
    assert np.allclose(model.scores(SPOT), mean + terms(SPOT, members_answers(classes, SPOT)) @ v)


@pytest.mark.parametrize("classes", [0, 3])
def test_experts(classes):
    says = "x is standardised" if classes else "x and y are standardised", "in proportion to gₜpₜ", r"R=\|v\|^2+\|w\|^2"
    model = fitted("experts", classes, *says, experts=2, tau=0.01, iterations=3).at_step(3)
    v, w, variances = model.mixture
    x = np.column_stack([np.ones(30), (X - X.mean(axis=0)) / X.std(axis=0)])
    if classes:
        p = softmax(w @ x.T, axis=1)[:, ANSWERS[classes], np.arange(30)]
    else:
        p = norm.pdf((VALUES - VALUES.mean()) / VALUES.std(), w[:, 0] @ x.T, variances[:, None] ** 0.5)
    joint = softmax(v @ x.T, axis=0) * p
    assert np.allclose(model.shares.T, joint / joint.sum(axis=0))
    criterion = np.log(joint.sum(axis=0)).mean() - 0.01 * ((v**2).sum() + (w**2).sum())
    assert model.history[0][1] < model.history[1][1] == pytest.approx(criterion)


@pytest.mark.parametrize("system", ["auto", "tests", "representative", "subsets"])
def test_eca(system):
    says = r"\frac{1}{\ell_y}\sum_{y_i=y}\sum_{\omega\in\Omega_i}", r"|x_j-x_{ij}|<\varepsilon\sigma_j"
    model = fitted("eca", 3, *says, system=system, epsilon=0.5, length=1 if system == "subsets" else 2)
    y, estimates = ANSWERS[3], np.zeros(3)
    alike = np.abs(X[:, None] - X) < 0.5 * X.std(axis=0)
    spot = X[ANSWERS[3] == 0].mean(axis=0)
    for i in range(30):
        foes = alike[i, y != y[i]] if system == "representative" else alike[y[:, None] != y]
        if system != "representative":
            foes = foes[~foes.all(axis=1)]
        singles = [[j] for j in (0, 1) if system == "subsets" or not foes[:, j].any()]
        for subset in singles or [[0, 1]] * (not foes.all(axis=1).any()):
            estimates[y[i]] += (np.abs(spot - X[i]) < 0.5 * X.std(axis=0))[subset].all() / np.sum(y == y[i])
    assert np.allclose(model.scores(spot[None]), estimates / estimates.sum())
