import numpy as np
import pytest

from wavecast.stages import timing


def test_contenders_take_turns_and_only_warm_calls_count(monkeypatch):
    clock, calls = [0.0], []
    monkeypatch.setattr(timing, "process_time", lambda: clock[0])

    def contender(name, seconds, factor):
        def answer(speed):
            cold = calls[-1:] != [name]
            clock[0] += 100 * cold + next(seconds) * (not cold)
            calls.append(name)
            return factor * speed

        return timing.Contender({"name": name}, answer)

    speed = np.ones((4, 3, 3))
    slow_once = iter([0, 8, 0, 80, 0, 8])
    entrants = [contender("a", slow_once, 1.1), contender("b", iter([0, 2] * 3), 0.5)]
    rows = timing.race(entrants, speed, speed, rounds=3)
    assert "".join(calls) == "aabb" * 3
    assert rows == [
        {"name": "a", "samples": 4, "seconds": 2.0, "rel_l2": pytest.approx(0.1)},
        {"name": "b", "samples": 4, "seconds": 0.5, "rel_l2": 0.5},
    ]
