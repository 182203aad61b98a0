import matplotlib
import pytest
from matplotlib.figure import Figure

from wavecast.report.figures.style import colours, plain_log_ticks, saved_figure
from wavecast.report.labels import labelled


def test_figures_are_png_and_vector_pdf_and_ignore_the_users_style(tmp_path):
    def draw(name):
        title = r"$\not_maths^$"
        with saved_figure(tmp_path / name, (3, 2), title=title, note="Reduced") as figure:
            figure.subplots().plot([0, 1])
        return [(tmp_path / f"{name}.{suffix}").read_bytes() for suffix in ("png", "pdf")]

    png, pdf = draw("v1.5")
    assert png.startswith(b"\x89PNG")
    assert pdf.startswith(b"%PDF")
    assert b"/Subtype /Image" not in pdf
    with matplotlib.rc_context({"text.usetex": True, "lines.linewidth": 9}):
        assert draw("again") == [png, pdf]


def test_models_keep_their_colours_and_share_none(sample_errors):
    alone = colours(labelled(sample_errors(["sfno"])))
    together = colours(
        labelled(
            sample_errors(["a", "b", "c", "d", "born", "mean_field", "sfno_eps_v2", "sfno", "fno"])
        )
    )
    assert alone["sFNO"] == together["sFNO"]
    assert len(set(together.values())) == 9
    ablated = colours(labelled(sample_errors(["sfno"]).assign(variant="sfno-relu")))
    assert ablated == {"sFNO (relu)": alone["sFNO"]}


@pytest.mark.parametrize(
    "limits", [(0.93, 1.04), (0.21, 0.99), (0.21, 1.1), (0.01, 4), (1e-9, 1e9)]
)
def test_a_logarithmic_axis_always_has_a_few_ticks(limits):
    axes = Figure().add_subplot(xscale="log", xlim=limits)
    plain_log_ticks(axes.xaxis, most=5)
    assert 2 <= sum(limits[0] <= tick <= limits[1] for tick in axes.get_xticks()) <= 6
