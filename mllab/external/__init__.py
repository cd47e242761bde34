"""Methods from outside: a student's own file, or an estimator in scikit-learn's style."""
