import csv
import io
import json
from dataclasses import asdict, replace

import pytest

import mrskel as ms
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
    assert table.pop("karp_flatt").fillna(-1).tolist() == pytest.approx([-1, 1 / 3, -1, 0])
    assert table.to_dict("list") == {
        "store": ["phoenix", "phoenix", "hash", "hash"],
        "workers": [1, 2, 1, 2],
        "seconds": [12, 8, 4, 2],
        "seconds_min": [12, 8, 3, 2],
        "seconds_max": [12, 8, 9, 2],
        "peak_bytes": [64] * 4,
        "speedup": [4 / 12, 0.5, 1, 2],
        "self_speedup": [1, 1.5, 1, 2],
        "oversubscribed": [False] * 4,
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


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"])
def test_no_cell_of_the_csv_is_a_formula(name, tmp_path):
    options = {"store": type(f'{name},"é"', (), {}), "workers": 1}
    sweep = Sweep(SweepPlan.of([options]), (Point(options, (0.25,), 7),), 2)
    sweep.to_csv(tmp_path / "sweep.csv")
    assert (tmp_path / "sweep.csv").read_bytes() == sweep.to_csv().encode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(sweep.to_csv()))
    assert (row["store"], row["seconds"], row["peak_bytes"]) == (f'\'{name},"é"', "0.25", "7")


def test_a_real_sweep_keeps_its_answer_and_plain_records_of_its_runs():
    sweep = ms.sweep(ms.Map(range, abs, sum), 5, repeats=1, workers=[1, 2])
    assert sweep.answer == 10
    assert sweep == replace(sweep, answer=None)
    alone = sweep.rows[0]
    assert list(alone.phases) == ["range", "abs", "sum", "between tasks"]
    assert sum(alone.phases.values()) == pytest.approx(alone.seconds)
    assert alone.forecast[0] == (1, pytest.approx(alone.seconds))
    assert [workers for workers, _, _ in sweep.predicted(alone)] == [1, 2, 4, 8, 16, 32, 64]
    assert "on 1 worker" in json.loads(json.dumps(asdict(alone)))["summary"]


def test_the_sequential_back_end_is_one_row_with_one_worker():
    plan = SweepPlan.of(combinations(backend=["sequential", "threads"], workers=[1, 2]))
    assert [row["workers"] for row in plan.rows] == [1, 1, 2]


def test_the_display_marks_workers_beyond_the_cores():
    sweep = made_up(store="hash", workers=[1, 2])
    assert "*" not in repr(sweep)
    assert "2*" in repr(replace(sweep, cores=1))
