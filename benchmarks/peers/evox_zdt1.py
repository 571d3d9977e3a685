"""EvoX's NSGA-II on ZDT1: the seconds for a run, compiled or not, and the last populations' objectives."""

import json
import sys
import time

import torch
from evox.algorithms import NSGA2
from evox.core import Problem
from evox.workflows import StdWorkflow

POPULATION, GENERATIONS, SEEDS = map(int, sys.argv[1:])


class ZDT1(Problem):
    def evaluate(self, x):
        g = 1 + 9 * x[:, 1:].mean(dim=1)
        return torch.stack([x[:, 0], g - torch.sqrt(x[:, 0] * g)], dim=1)


def one_run(seed, compiled):
    torch.manual_seed(seed)
    workflow = StdWorkflow(NSGA2(POPULATION, 2, torch.zeros(30), torch.ones(30)), ZDT1())
    step = torch.compile(workflow.step) if compiled else workflow.step
    workflow.init_step()
    step()  # compiles
    started = time.perf_counter()
    for _ in range(GENERATIONS - 2):
        step()
    return time.perf_counter() - started, workflow.algorithm.fit.tolist()


if __name__ == "__main__":
    times, populations = zip(*(one_run(seed, compiled=False) for seed in range(SEEDS)), strict=True)
    print(json.dumps([min(*times, one_run(0, compiled=True)[0]), populations]))
