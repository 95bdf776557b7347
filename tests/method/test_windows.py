import numpy as np
import pytest
from numpy.testing import assert_allclose

from adam_label.method.recipes import FIRST_LOOK, SECOND_LOOK
from adam_label.method.windows import (
    CONTESTED,
    FEWEST_PATCHES_ACROSS,
    Look,
    Optics,
    Window,
    clip_to_image,
    own_windows,
    plan_windows,
)

FLEXIBLE, FIXED, CROPS = Optics(16, 14, flexible=True), Optics(16, 14), Optics(224, 1)
SHARING = Look(grid=8, shared_grid=4)
SHARED = 1 / (1 + CONTESTED)


def plan(boxes, look, optics=FLEXIBLE, wanted=None):
    wanted = np.array(range(len(boxes)) if wanted is None else wanted, int)
    return plan_windows(np.array(boxes, float).reshape(-1, 4), wanted, (1000, 1000), look, optics)


def test_boxes_become_the_corners_of_their_part_inside_the_image():
    boxes = np.array([[10, 20, 30, 5], [-5, 40, 200, 30], [120, 10, 5, 5]], float)
    assert clip_to_image(boxes, (100, 50)).tolist() == [
        [10, 20, 40, 25],
        [0, 40, 100, 50],
        [100, 10, 100, 15],
    ]


@pytest.mark.parametrize(
    ("box", "look", "expected"),
    [
        # 20 x 10 round (50, 35), in an image of 100 x 80
        ([40, 30, 60, 40], Look(), [40, 30, 60, 40]),
        ([40, 30, 60, 40], Look(margin=2), [30, 25, 70, 45]),
        ([40, 30, 60, 40], Look(margin=2, least_aspect=0.75), [30, 20, 70, 50]),
        ([40, 30, 60, 40], Look(least_side=16), [40, 27, 60, 43]),
        pytest.param([0, 70, 20, 80], Look(margin=2), [0, 60, 40, 80], id="moved inside"),
        pytest.param([10, 30, 90, 40], Look(margin=2), [0, 25, 100, 45], id="cut to the image"),
    ],
)
def test_a_boxs_own_window_is_centred_on_it_where_the_image_allows(box, look, expected):
    assert own_windows(np.array([box], float), (100, 80), look).tolist() == [expected]


@pytest.mark.parametrize(
    ("box", "grid", "optics", "expected"),
    [
        ([0, 0, 80, 80], 8, FLEXIBLE, (8, 8)),
        ([0, 0, 80, 80], 99, FLEXIBLE, (14, 14)),
        ([0, 0, 120, 30], 6, FLEXIBLE, (12, 3)),  # As a square its side is 60, so a patch is 10.
        ([0, 0, 4, 900], 6, FLEXIBLE, (FEWEST_PATCHES_ACROSS, 14)),
        ([0, 0, 120, 30], 6, FIXED, (14, 14)),
        ([0, 0, 120, 30], 6, CROPS, (1, 1)),
    ],
)
def test_the_grid_follows_the_windows_shape_within_the_encoders_limits(box, grid, optics, expected):
    assert [window.grid for window in plan([box], Look(grid=grid), optics)] == [expected]


@pytest.mark.parametrize(
    ("second", "look", "optics", "expected"),
    [
        # The first box wants patches of 40 / 4 = 10 pixels, so a window of 14 spans 140.
        pytest.param([50, 0, 90, 40], SHARING, FLEXIBLE, [[0, 1]], id="near"),
        pytest.param([120, 0, 160, 40], SHARING, FLEXIBLE, [[0], [1]], id="past the largest grid"),
        pytest.param(
            [90, 90, 130, 130], SHARING, FLEXIBLE, [[0], [1]], id="13 x 13 costs more than 2 x 8 x 8"
        ),
        pytest.param([90, 90, 130, 130], SHARING, FIXED, [[0, 1]], id="a fixed grid is paid for anyway"),
        pytest.param([50, 0, 90, 40], Look(grid=8), FLEXIBLE, [[0], [1]], id="a look that does not share"),
        pytest.param([0, 0, 40, 40], SHARING, CROPS, [[0], [1]], id="an encoder that can't pool"),
    ],
)
def test_boxes_share_a_window_where_that_saves_patches(second, look, optics, expected):
    assert [window.members.tolist() for window in plan([[0, 0, 40, 40], second], look, optics)] == expected


def test_the_smallest_box_sets_a_shared_windows_detail():
    (window,) = plan([[0, 0, 100, 100], [10, 10, 50, 50]], SHARING)
    assert (window.corners, window.grid) == ((0, 0, 100, 100), (10, 10))


@pytest.mark.parametrize(("optics", "rows"), [(FLEXIBLE, [2, 0]), (CROPS, [2])])
def test_a_window_lists_its_members_then_the_boxes_that_reach_into_it(optics, rows):
    boxes = [[30, 30, 90, 90], [40, 0, 80, 40], [0, 0, 40, 40]]  # The second only touches the last.
    (window,) = plan(boxes, Look(), optics, wanted=[2])
    assert window.boxes.tolist() == [boxes[row] for row in rows]


@pytest.mark.parametrize("look", [Look(), SHARING])
@pytest.mark.parametrize("boxes", [[], [[0, 0, 9, 9]]])
def test_no_wanted_box_needs_no_window(boxes, look):
    assert plan(boxes, look, wanted=[]) == []


@pytest.mark.parametrize("size", [(640, 480), (20, 3000), (1, 1)])
@pytest.mark.parametrize("look", [Look(), FIRST_LOOK, SECOND_LOOK])
@pytest.mark.parametrize("optics", [FLEXIBLE, FIXED, CROPS])
def test_each_wanted_box_is_served_once_by_a_window_that_holds_it(size, look, optics):
    random = np.random.default_rng(0)
    corner, extent = random.uniform(0, 0.95, (40, 2)), 10 ** random.uniform(-3, 0, (40, 2))
    boxes = clip_to_image(np.hstack([corner * size, extent * size]), size)
    wanted = random.permutation(40)[:30]
    windows = plan_windows(boxes, wanted, size, look, optics)
    assert sorted(row for window in windows for row in window.members) == sorted(wanted)
    for window in windows:
        start, stop = np.reshape(window.corners, (2, 2))
        own = boxes[window.members]
        assert (start >= 0).all() and (stop <= size).all()
        assert (own[:, :2] >= start - 1e-6).all() and (own[:, 2:] <= stop + 1e-6).all()
        assert min(FEWEST_PATCHES_ACROSS, optics.grid) <= min(window.grid) <= max(window.grid) <= optics.grid
        weights = window.pooling()
        assert weights.shape == (len(own), np.prod(window.grid))
        assert (weights >= 0).all() and (weights.sum(axis=1) > 0).all()


@pytest.mark.parametrize(
    ("members", "others", "expected"),
    [
        # Half of column 0 and all of column 1, by all of row 0 and a fifth of row 1
        ([[105, 50, 120, 62]], [], [[0.5, 1, 0, 0.1, 0.2, 0]]),
        ([[111, 61, 112, 62]], [], [[0, 0, 0, 0, 0.01, 0]]),
        ([[100, 50, 120, 60]], [[110, 0, 999, 999]], [[1, SHARED, 0, 0, 0, 0]]),
        ([[100, 50, 120, 60]], [[115, 0, 999, 999]], [[1, 1 / (1 + CONTESTED / 2), 0, 0, 0, 0]]),
        ([[100, 50, 120, 60], [110, 50, 130, 60]], [], [[1, SHARED, 0, 0, 0, 0], [0, SHARED, 1, 0, 0, 0]]),
        # Wholly inside another, its patches keep their proportions.
        ([[105, 50, 120, 60]], [[0, 0, 999, 999]], [[SHARED / 2, SHARED, 0, 0, 0, 0]]),
    ],
)
def test_a_patch_weighs_the_share_that_the_box_covers_and_less_if_others_do(members, others, expected):
    # 3 patches across and 2 down, of 10 pixels each, read row by row
    window = Window((100, 50, 130, 70), (3, 2), np.arange(len(members)), np.array(members + others, float))
    assert_allclose(window.pooling(), expected, atol=1e-9)
