"""pygmo's NSGA-II on ZDT1: the seconds for a run, and the last populations' objectives."""

import json
import sys
import time

import pygmo

POPULATION, GENERATIONS, SEEDS = map(int, sys.argv[1:])


def last_population(seed):
    # The fastest settings that reach the same hypervolume; its default mutation rate is lower than 1/30.
    search = pygmo.algorithm(pygmo.nsga2(GENERATIONS - 1, cr=0.9, eta_c=15, m=1 / 30, eta_m=20, seed=seed))
    return search.evolve(pygmo.population(pygmo.zdt(1, 30), POPULATION, seed=seed)).get_f().tolist()


if __name__ == "__main__":
    started = time.perf_counter()
    populations = list(map(last_population, range(SEEDS)))
    print(json.dumps([(time.perf_counter() - started) / SEEDS, populations]))
