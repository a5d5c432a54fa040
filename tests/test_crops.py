import numpy as np

from herdmark.tags import crops


def test_many_crops_of_any_size_each_show_their_own_place():
    rng = np.random.default_rng(0)
    across, down = np.meshgrid(*[np.arange(1200, dtype=np.float32)] * 2)
    image = np.dstack([across, down])
    sizes = rng.permutation([*rng.uniform(10, 300, 100), *[300] * 200])
    frames = np.array(
        [crops.square_frame(rng.uniform(400, 800, 2), size, rng.uniform(0, 7)) for size in sizes]
    )
    squares = crops.squares(image, frames)
    assert np.allclose(squares.mean((1, 2)), frames[..., 2], atol=0.05)
    top_right = np.array([19.5, -19.5, crops.SQUARE_TAG_PX]) / crops.SQUARE_TAG_PX
    assert np.allclose(squares[:, 0, -1], frames @ top_right, atol=0.05)
