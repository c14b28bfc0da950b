import gc
import weakref

from pipeline.heap import trim


class Knot:
    def __init__(self):
        self.itself = self


def test_a_fresh_cycle_is_freed_but_not_at_every_turn_of_a_loop():
    gc.disable()
    try:
        trim()
        knot = weakref.ref(Knot())
        trim(unless_within=3600)
        assert knot() is not None
        trim()
        assert knot() is None
    finally:
        gc.enable()
