import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg


@pytest.fixture
def assert_tidy():
    """Checks that no caption, legend or panel leaves the figure or covers another."""

    def check(figure):
        FigureCanvasAgg(figure).draw()
        parts = [part.get_tightbbox() for part in (*figure.texts, *figure.legends, *figure.axes)]
        for number, box in enumerate(parts):
            assert all(figure.bbox.contains(*corner) for corner in box.corners())
            assert not box.count_overlaps(parts[number + 1 :])

    return check
