"""The five tasks."""

CLASSIFY = "classify"
REGRESS = "regress"
CLUSTER = "cluster"
DENSITY = "density"
REDUCE = "reduce"
SUPERVISED = (CLASSIFY, REGRESS)
EVERY_TASK = (*SUPERVISED, CLUSTER, DENSITY, REDUCE)
