import re

SPEEDS = ["--until", "speeds", "--forcerun", "speeds", "--cores", "32"]


def at_once(console):
    return max(map(int, re.findall(r"Execute (\d+) jobs", console)))


def test_a_local_run_keeps_within_the_free_memory_unasked(workflow):
    console = workflow.run(*SPEEDS, "--set-resources", "speeds:mem_mb=1000000000")
    assert console.count("Finished jobid") > 1
    assert at_once(console) == 1


def test_a_local_run_has_one_job_on_each_gpu(workflow, tmp_path, monkeypatch):
    mock = {
        "torch-0.dist-info/METADATA": "",
        "torch/version.py": "cuda = '13'",
        "torch/__init__.py": "class cuda: device_count = lambda: 2",
    }
    for name, text in mock.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,5")
    # These jobs do not import torch.
    console = workflow.run(*SPEEDS, "--set-resources", "speeds:gpu=1", "speeds:mem_mb=1")
    used = re.findall(r"On GPU (\w+)", console)
    assert at_once(console) == 2
    assert len(used) == console.count("Finished jobid") > 2
    assert set(used) <= {"3", "5"}


def test_on_slurm_every_job_has_limits_and_the_short_ones_are_grouped(workflow, repository):
    console = workflow.run("--dry-run", "--forceall", "--profile", repository / "profiles/slurm")
    jobs = re.findall(r"^( *)(?:local)?rule (\w+):\n(?:.+\n)*? +resources: (.*)", console, re.M)
    given = {rule: resources for _, rule, resources in jobs if rule != "all"}
    assert all("mem_mb=" in each and "runtime=" in each for each in given.values())
    on_gpu = {rule for rule in given if "gpu=1" in given[rule]}
    assert on_gpu == {"train", "evaluate", "predictions"}
    alone = {rule for indent, rule, _ in jobs if not indent}
    assert alone == {"train", "timing", "errors", "predictions", "page", "all"}
    assert "threads:" not in console.partition("rule timing:")[2].partition("\n\n")[0]
