import numpy as np
import pytest
from sklearn.cluster import KMeans

import mrskel as ms
from mrskel.apps import common, kmeans, seeding

POINTS = ms.generate.points(3000, dimensions=3, clusters=6, spread=3)
START = POINTS[:7]


@pytest.fixture(autouse=True)
def many_blocks(monkeypatch):
    """Cut small inputs as large ones are cut."""
    monkeypatch.setattr(common, "_LITTLE_WORK", 2**13)


@pytest.fixture(params=["block", "point"])
def grain(request):
    return request.param


def assert_as_scikit_learn(points, start, grain="block", **settings):
    found = kmeans(len(start), start, grain=grain, **settings).run(points)
    wanted = KMeans(len(start), init=start, n_init=1, **settings).fit(points)
    assert found.iterations == wanted.n_iter_
    np.testing.assert_array_equal(found.labels, wanted.labels_)
    np.testing.assert_allclose(found.centers, wanted.cluster_centers_, rtol=1e-10, atol=1e-10)
    assert found.inertia == pytest.approx(wanted.inertia_)


def bits(found):
    return found.centers.tobytes(), found.labels.tobytes(), found.inertia, found.iterations


@pytest.mark.parametrize("settings", [{}, {"tol": 0}, {"tol": 0.01}, {"max_iter": 1}], ids=str)
def test_each_way_to_stop(grain, settings):
    assert_as_scikit_learn(POINTS, START, grain, **settings)


@pytest.mark.parametrize(("dimensions", "k"), [(1, 3), (2, 1), (10, 9), (32, 20), (67, 2)])
def test_shapes(dimensions, k):
    points = ms.generate.points(1501, dimensions, spread=8)
    assert_as_scikit_learn(points, points[:k])


@pytest.mark.parametrize("tol", np.geomspace(1e-5, 3, 12))
def test_tol_is_relative_to_the_variance(tol):
    scale = [1000, 10, 300]
    assert_as_scikit_learn(POINTS * scale + 10**5, START * scale + 10**5, tol=tol)


@pytest.mark.parametrize("empty", [1, 3])
def test_empty_clusters_take_the_farthest_points(grain, empty):
    assert_as_scikit_learn(POINTS, np.vstack([START[:2], START[:empty] + 1000, START[2:]]), grain)


def test_equal_starting_centres():
    assert_as_scikit_learn(POINTS, START[[0, 0, 1, 1, 2]])


def test_no_store_or_number_of_workers_changes_a_bit(grain, each_store):
    program = kmeans(7, max_iter=3, grain=grain)
    assert bits(program.run(POINTS, workers=7, **each_store)) == bits(
        program.run(POINTS, workers=1)
    )


def test_the_fine_grain_emits_a_pair_for_each_point():
    trace = kmeans(7, START, max_iter=3, grain="point").trace(POINTS)
    assert trace.counters["pairs"] == 3 * len(POINTS)


def test_nothing_is_compiled_for_another_round_size_or_k():
    kmeans(7, max_iter=1).run(POINTS)
    assert kmeans(7).trace(ms.generate.points(500, dimensions=5)).compile_seconds == 0


def test_float32_far_from_zero():
    points = (ms.generate.points(5000, clusters=4, spread=0.3) + 10_000).astype(np.float32)
    found, wanted = kmeans(4).run(points), kmeans(4).run(points.astype(float) - 10_000)
    assert found.centers.dtype == np.float32
    np.testing.assert_array_equal(found.labels, wanted.labels)
    np.testing.assert_allclose(found.centers - 10_000, wanted.centers, atol=1e-3)
    assert found.inertia == pytest.approx(wanted.inertia, rel=1e-4)


@pytest.mark.parametrize("init", [None, [[0, 0], [1, 1], [5, 5]]])
def test_fewer_distinct_points_than_clusters(grain, init):
    points = np.array([[0.1, 0.1], [0.7, 0.7]] * 5)
    found = kmeans(3, init, tol=0, grain=grain).run(points)
    np.testing.assert_allclose(found.centers[found.labels], points)
    assert np.isfinite(found.centers).all()
    assert found.iterations < 10


def test_as_many_clusters_as_points():
    found = kmeans(50).run(POINTS[:50])
    assert (sorted(found.labels), found.inertia) == (list(range(50)), 0)


def test_seeding_finds_a_lone_far_point_and_then_every_cloud():
    corners = np.array([[x, y] for x in range(4) for y in range(4)]) * 100
    points = np.vstack([corners.repeat(2000, axis=0), [[10**7, 0]]])
    points = points + np.random.default_rng(0).normal(size=points.shape)
    for seed in range(5):
        sizes = np.bincount(kmeans(17, max_iter=1, seed=seed).run(points).labels)
        assert sorted(sizes) == [1] + 16 * [2000]


def test_seeding_is_as_good_as_scikit_learns():
    points = ms.generate.points(5000, dimensions=8, clusters=30)
    ours = [kmeans(30, max_iter=1, seed=seed).run(points).inertia for seed in range(12)]
    theirs = [KMeans(30, max_iter=1, random_state=seed).fit(points).inertia_ for seed in range(12)]
    assert np.mean(ours) < 1.1 * np.mean(theirs)
    assert len(set(ours)) > 1


@pytest.mark.parametrize("form", [np.ndarray.tolist, np.asfortranarray, lambda x: x.astype(">i2")])
def test_other_forms_of_input(form):
    points = (POINTS * 10).round()
    assert bits(kmeans(4).run(form(points))) == bits(kmeans(4).run(points))


def test_input_is_neither_changed_nor_kept():
    points, start = POINTS.copy(), START + 1000
    program = kmeans(7, start)
    first = program.run(points)
    assert np.array_equal(points, POINTS)
    assert np.array_equal(start, START + 1000)
    start[:] = 0
    assert bits(program.run(points)) == bits(first)


@pytest.mark.parametrize("init", [None, [[0], [1]]])
@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([[1.0]], "2 clusters must have 2 or more rows"),
        ([[0], [1], [np.nan]], "Row 2 holds NaN"),
        ([[0], [np.inf], [1]], "Row 1 holds NaN or infinity"),
        ([[1e200], [-1e200], [0]], "too large"),
        ([1, 2, 3], "reshape"),
        ([["a"], ["b"]], "real numbers"),
        (np.ma.masked_equal([[0], [1], [2]], 1), "masked"),
    ],
)
def test_bad_points(init, points, message):
    with pytest.raises(ValueError, match=message):
        kmeans(2, init).run(points)


@pytest.mark.parametrize(
    "wrong",
    [
        {"k": 0},
        {"k": 2.0},
        {"max_iter": 0},
        {"tol": -1},
        {"tol": np.nan},
        {"seed": -1},
        {"grain": "cell"},
        {"init": "random"},
        {"init": POINTS[:3]},
        {"init": np.full((2, 3), np.nan)},
        {"init": POINTS[:2, :2]},
    ],
)
def test_bad_settings_are_named(wrong):
    with pytest.raises(ValueError, match=f"^{next(iter(wrong))} "):
        kmeans(**{"k": 2, **wrong}).run(POINTS)


def test_without_jit(without_jit, grain):
    assert_as_scikit_learn(POINTS[:1500], START, grain, max_iter=3)


def test_seeding_finds_far_points_that_only_the_last_block_has():
    points = np.random.default_rng(0).normal(size=(400_000, 2))
    points[-3:] = [[10**5, 0], [0, 10**5], [-(10**5), 0]]
    found = ms.apps.kmeans(4, max_iter=1).run(points)
    assert sorted(np.bincount(found.labels)) == [1, 1, 1, len(points) - 3]
    assert found.inertia == pytest.approx(((points - found.centers[found.labels]) ** 2).sum())


def test_drawing_by_blocks_picks_what_one_draw_from_all_the_weights_would():
    weights = np.random.default_rng(0).random(1000).round(1)
    weights[:10] = weights[300:500] = weights[-10:] = 0
    running = [np.cumsum(block) for block in np.split(weights, 10)]
    rows = seeding.drawn_from_blocks(running, 5000, np.random.default_rng(1))
    assert rows.tolist() == sorted(seeding.drawn(weights, 5000, np.random.default_rng(1)))
