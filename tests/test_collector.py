import gc

import pytest

from wavecast.collector import seldom_collecting


def test_the_collector_waits_and_is_put_back_after_an_error():
    gc.collect()
    usual, searches = gc.get_threshold(), gc.get_stats()[0]["collections"]
    with pytest.raises(ImportError), seldom_collecting():
        kept = [[] for _ in range(10 * usual[0])]
        assert gc.get_stats()[0]["collections"] == searches and kept
        raise ImportError
    assert gc.get_threshold() == usual


def test_blocks_that_overlap_as_in_two_threads_put_it_back():
    usual, blocks = gc.get_threshold(), [seldom_collecting(), seldom_collecting()]
    for block in blocks:
        block.__enter__()
    for block in blocks:
        block.__exit__(None, None, None)
    assert gc.get_threshold() == usual


def test_a_thread_that_another_overtakes_puts_it_back(monkeypatch):
    usual, first, read = gc.get_threshold(), seldom_collecting(), gc.get_threshold
    first.__enter__()
    monkeypatch.setattr(gc, "get_threshold", lambda: (read(), first.__exit__(None, None, None))[0])
    with seldom_collecting():
        pass
    assert read() == usual
