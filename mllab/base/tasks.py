"""The five tasks."""

CLASSIFY, REGRESS, CLUSTER, DENSITY, REDUCE = "classify", "regress", "cluster", "density", "reduce"
SUPERVISED = (CLASSIFY, REGRESS)
EVERY_TASK = (*SUPERVISED, CLUSTER, DENSITY, REDUCE)
