from wavecast.training import progress


def test_time_left_follows_the_pace_since_resuming_and_short_epochs_stay_quiet(monkeypatch, capsys):
    now = [0.0]
    monkeypatch.setattr(progress, "perf_counter", lambda: now[0])
    meter = progress.Progress("fno", epochs=100, steps_per_epoch=2)
    meter.start(20)
    for step in range(22, 201, 2):
        now[0] += 4
        meter.end_epoch(step, {"train_loss": 0.25})
    lines = capsys.readouterr().err.splitlines()
    # 89 epochs of 4 s remain.
    assert lines[0] == "fno: epoch 11/100  batch 2/2  train_loss 0.25  time left 0:05:56"
    assert lines[1].startswith("fno: epoch 14/100")
    assert lines[-1] == "fno: epoch 100/100  batch 2/2  train_loss 0.25  time left 0:00:00"
