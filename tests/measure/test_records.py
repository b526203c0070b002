import pytest

from mrskel.measure import Point, Sweep, SweepPlan, combinations

TIMES = {
    ("hash", 1): (4.0, 3.0, 9.0),
    ("hash", 2): (2.0,),
    ("phoenix", 1): (12.0,),
    ("phoenix", 2): (8.0,),
    ("dense", 1): (24.0,),
}


def made_up(baseline=None, **options):
    plan = SweepPlan.of(combinations(**options), baseline)
    points = [Point(each, TIMES[each["store"], each["workers"]], 64) for each in plan.schedule]
    return Sweep(plan, tuple(points), cores=2)


def test_speedup_has_one_baseline_and_self_speedup_one_for_each_setting():
    table = made_up(store=["phoenix", "hash"], workers=[1, 2]).table
    assert table.to_dict("list") == {
        "store": ["phoenix", "phoenix", "hash", "hash"],
        "workers": [1, 2, 1, 2],
        "seconds": [12, 8, 4, 2],
        "seconds_min": [12, 8, 3, 2],
        "seconds_max": [12, 8, 9, 2],
        "peak_bytes": [64] * 4,
        "speedup": [4 / 12, 0.5, 1, 2],
        "self_speedup": [1, 1.5, 1, 2],
        "paused_seconds": [0] * 4,
        "minor_collections": [0] * 4,
        "major_collections": [0] * 4,
        "spilled_bytes": [0] * 4,
    }


def test_one_worker_points_serve_as_baselines_without_being_rows():
    table = made_up(store=["phoenix", "hash"], workers=2).table
    assert table[["speedup", "self_speedup"]].to_numpy().tolist() == [[0.5, 1.5], [2, 2]]


@pytest.mark.parametrize(
    ("baseline", "speedup"), [({"store": "dense"}, 12), ({"store": "phoenix", "workers": 2}, 4)]
)
def test_a_given_baseline_is_used_even_if_slow(baseline, speedup):
    table = made_up(baseline, store="hash", workers=2).table
    assert table[["speedup", "self_speedup"]].to_numpy().tolist() == [[speedup, 2]]


def test_every_stage_of_a_sweep_has_a_table_and_a_display():
    whole = made_up({"store": "dense"}, store=["phoenix", "hash"], workers=[2, 1])
    stages = [Sweep(whole.plan, whole.points[:count], 2) for count in range(6)]
    assert [len(stage.table) for stage in stages] == [0, 0, 1, 2, 3, 4]
    assert ["Baseline: dense, 1 worker" in repr(stage) for stage in stages] == [False] + [True] * 5


def test_the_display_shows_text_as_text():
    options = {"store": type("<script>", (), {}), "workers": 1}
    page = Sweep(SweepPlan.of([options]), (Point(options, (1.0,), 1234567),), 2)._repr_html_()
    assert "<script>" not in page
    assert page.count("&lt;script&gt;") == 2
    assert "1,234,567" in page
