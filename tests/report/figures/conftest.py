import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text


@pytest.fixture
def drawn(monkeypatch):
    """The last figure saved, and the texts on it."""

    class Drawn:
        figure = None

        @property
        def texts(self):
            return {text.get_text() for text in self.figure.findobj(Text)}

    record, save = Drawn(), Figure.savefig

    def spy(figure, *arguments, **options):
        record.figure = figure
        save(figure, *arguments, **options)

    monkeypatch.setattr(Figure, "savefig", spy)
    return record
