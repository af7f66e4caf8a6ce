"""A short run of the random programs. `python -m random_programs` makes a long one."""

import pytest
from random_programs import find_fault, generate, report

import fusile as fl

# A device that compiles spends most of its time on that, as no two programs share their kernels.
COUNT, MOVES = (400, 30) if str(fl.zeros(1).device) == "cpu" else (12, 12)


@pytest.mark.parametrize("seed", range(COUNT))
def test_program_agrees_with_numpy_and_with_fusion_off(seed):
    model = generate(seed, MOVES)
    if fault := find_fault(model):
        pytest.fail(report(model, fault), pytrace=False)


def test_a_planted_fault_is_found_and_shrunk_to_a_script_that_fails(monkeypatch):
    if COUNT < 100:
        pytest.skip("the generator is checked on the CPU, where shrinking compiles nothing")
    roll = fl.roll
    monkeypatch.setattr(fl, "roll", lambda x, shift, axis: roll(x, shift + 1, axis))
    model = next(model for model in map(generate, range(COUNT)) if find_fault(model))
    script = report(model, find_fault(model))
    body = script.partition("def program")[2].partition("return seen")[0]
    assert "xp.roll" in body and body.count("\n") < 10
    try:
        with pytest.raises(AssertionError):
            exec(script, {})
    finally:
        fl._core.set_fusion(True)  # the script may have turned it off
