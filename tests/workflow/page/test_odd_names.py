import json

import numpy as np

from wavecast.report.csv_files import read_csv

NAME = "1e3_a-+.b"
FILE = "=1+1 '\"; touch ran; $(touch ran) `touch ran` {input} <b id=odd>&%#.npy"


def test_a_velocity_file_with_an_odd_name_reaches_the_page_as_text(workflow, compile_tables):
    file = workflow.folder / "private folder" / FILE
    file.parent.mkdir()
    np.save(file, np.random.default_rng(0).uniform(2000, 3000, (20, 40)))
    change = {
        "families": {NAME: {"file": str(file), "spacing": 100}},
        "experiments": {"helmholtz_15hz": {"families": [NAME], "outputs": ["tables"]}},
    }
    workflow.run(change=json.dumps(change))

    results = workflow.folder / "results/tiny"
    page = (results / "report.html").read_text()
    assert not (workflow.folder / "ran").exists()
    assert "touch ran" in page
    assert f'"label":"{NAME}"' in page
    for absent in ("<b id=odd>", "private folder", 'id="velocity-file"'):
        assert absent not in page
    assert NAME in set(read_csv(results / "tables/errors.csv")["test_set"])
    compile_tables(table.read_text("utf-8") for table in results.glob("**/*.tex"))
