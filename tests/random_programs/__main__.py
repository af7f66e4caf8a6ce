"""Runs many random programs on the device that FUSILE_DEVICE selects."""

import argparse
import faulthandler
import sys

from . import find_fault, generate, report


def main():
    parser = argparse.ArgumentParser(prog="python -m random_programs", description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first program's seed")
    parser.add_argument("--count", type=int, default=1000, help="how many programs to run")
    parser.add_argument("--moves", type=int, default=30, help="the most steps in one program")
    parser.add_argument("--faults", type=int, default=3, help="stop after this many")
    parser.add_argument("--verbose", action="store_true", help="print each seed, to find a crash")
    options = parser.parse_args()
    faulthandler.enable()

    programs = statements = faults = 0
    for seed in range(options.seed, options.seed + options.count):
        if options.verbose:
            print("seed", seed, flush=True)
        model = generate(seed, options.moves)
        programs, statements = programs + 1, statements + len(model.statements)
        if fault := find_fault(model):
            print(f"# seed {seed}\n{report(model, fault)}", flush=True)
            faults += 1
            if faults == options.faults:
                break
    print(f"{programs} programs, {statements} statements, {faults} faults")
    return faults > 0


if __name__ == "__main__":
    sys.exit(main())
