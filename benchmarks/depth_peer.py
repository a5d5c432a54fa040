"""The TARA authors' preprocessing, with Open3D, on a folder of frames. Prints frames a second.

It runs in an environment of its own. It only isolates the back: it names and stores nothing.
"""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import open3d as o3d

FRAMES = 120


def back_points(file: Path, camera: o3d.camera.PinholeCameraIntrinsic) -> int:
    cloud = o3d.geometry.PointCloud.create_from_depth_image(o3d.io.read_image(str(file)), camera)
    z = np.asarray(cloud.points)[:, 2]
    cloud = cloud.select_by_index(np.flatnonzero((z > 0.1) & (z < 0.6))).voxel_down_sample(0.005)
    clusters = np.asarray(cloud.cluster_dbscan(eps=0.04, min_points=100))
    if not (clusters >= 0).any():
        return 0
    largest = np.bincount(clusters[clusters >= 0]).argmax()
    return len(cloud.select_by_index(np.flatnonzero(clusters == largest)).points)


def main(folder: Path) -> None:
    fields = json.loads((folder / "intrinsics.json").read_text())
    width, height, *lens = (
        float(fields[f"rectified.1.{name}"])
        for name in ("width", "height", "fx", "fy", "ppx", "ppy")
    )
    camera = o3d.camera.PinholeCameraIntrinsic(int(width), int(height), *lens)
    files = sorted(folder.glob("*.png"))
    files, rates = files[:: max(len(files) // FRAMES, 1)], []
    for threads in (1, 2):
        start = time.perf_counter()
        with ThreadPoolExecutor(threads) as pool:
            sizes = list(pool.map(lambda file: back_points(file, camera), files))
        rates.append(len(files) / (time.perf_counter() - start))
    if not any(sizes):
        sys.exit("the peer found no back")
    print(max(rates))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
