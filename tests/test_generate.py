from collections import Counter

import numpy as np
import pytest

from mrskel import generate
from tests.oracles import words_of

CALLS = {
    "keys": (50,),
    "text": (50,),
    "documents": (3,),
    "image": (4, 5),
    "points": (9,),
    "matrices": (3,),
    "samples": (9,),
}


def made(name, *arguments, **keywords):
    result = getattr(generate, name)(*arguments, **keywords)
    return np.array(getattr(result, "documents", result))


@pytest.mark.parametrize("name", CALLS)
def test_the_seed_decides(name):
    first = made(name, *CALLS[name])
    assert np.array_equal(first, made(name, *CALLS[name], seed=0))
    assert not np.array_equal(first, made(name, *CALLS[name], seed=1))


@pytest.mark.parametrize("name", CALLS)
def test_a_size_may_be_zero_but_not_negative_or_a_float(name):
    assert not any(made(name, 0, *CALLS[name][1:]).flat)
    for size in -1, 1e3:
        with pytest.raises(ValueError, match="must be an integer of 0 or more"):
            made(name, size, *CALLS[name][1:])


@pytest.mark.parametrize("scattered", [False, True])
@pytest.mark.parametrize(("count", "distinct"), [(5000, 1), (5000, 700), (5000, 5000), (10, 99)])
def test_keys_have_exactly_the_counts_asked_for(count, distinct, scattered):
    keys = generate.keys(count, distinct, skew=3, scattered=scattered)
    assert (len(keys), len(set(keys))) == (count, min(count, distinct))
    assert all(0 <= key < distinct for key in keys) != scattered


@pytest.mark.parametrize("skew", [0, 0.5, 1, 2])
def test_keys_follow_zipfs_law_from_start_to_end(skew):
    weights = np.arange(1, 6.0) ** -skew
    for half in np.split(generate.keys(200_000, 5, skew), 2):
        np.testing.assert_allclose(
            np.bincount(half) / len(half), weights / weights.sum(), atol=0.01
        )


def test_documents_hold_the_words_asked_for():
    text = generate.documents(7, words=3001, distinct=6000)
    assert [len(words_of(each)) for each in text.documents] == [3001] * 7
    counts = Counter(words_of(str(text)))
    assert (len(counts), counts.most_common(1)[0][0]) == (6000, "ba")


def test_neighbouring_pixels_are_alike_but_the_image_is_not_flat():
    image = generate.image(300, 400, channels=4).astype(int)
    assert image.shape == (300, 400, 4)
    assert np.abs(np.diff(image, axis=1)).max() < 25 < 200 < np.ptp(image)


def test_points_lie_about_their_centres():
    assert len(np.unique(generate.points(1000, clusters=5, spread=0), axis=0)) == 5
    cloud = generate.points(10_000, clusters=1, spread=3, dtype=np.float32)
    np.testing.assert_allclose(cloud.std(axis=0), np.float32([3, 3]), rtol=0.05, strict=True)


def test_samples_lie_about_their_plane():
    table = generate.samples(10_000, slope=[3, -2], intercept=5, noise=0.5)
    errors = table[:, -1] - table[:, :-1] @ [3, -2]
    assert (errors.mean(), errors.std()) == pytest.approx((5, 0.5), rel=0.05)


@pytest.mark.parametrize(
    ("name", "wrong"),
    [
        ("keys", {"skew": -1}),
        ("text", {"distinct": 0}),
        ("image", {"seed": None}),
        ("points", {"dtype": int}),
        ("matrices", {"dtype": str}),
        ("samples", {"noise": np.nan}),
    ],
)
def test_bad_arguments_are_named(name, wrong):
    with pytest.raises(ValueError, match=f"^{next(iter(wrong))} must"):
        made(name, *CALLS[name], **wrong)
