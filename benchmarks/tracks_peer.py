"""Run ByteTrack on the true boxes, and score it and our tracks. Needs `trackers`."""

import sys
from itertools import product

import numpy as np
import supervision as sv
from trackers import ByteTrackTracker
from trackers.eval import compute_hota_metrics, compute_identity_metrics


def by_frame(rows: np.ndarray, frames: np.ndarray) -> list[np.ndarray]:
    """Rows are frame, id, left, top, right and bottom."""
    return [rows[rows[:, 0] == frame] for frame in frames]


def byte_track(truth: list[np.ndarray], **settings: float) -> list[np.ndarray]:
    tracker, frames = ByteTrackTracker(**settings), []
    for rows in truth:
        found = tracker.update(sv.Detections(rows[:, 2:], confidence=np.full(len(rows), 0.9)))
        own = np.column_stack([found.tracker_id, found.tracker_id, found.xyxy])
        frames.append(own[found.tracker_id >= 0])
    return frames


def scores(truth: list[np.ndarray], found: list[np.ndarray]) -> tuple[float, float]:
    ids = [[rows[:, 1].astype(int) for rows in frames] for frames in (truth, found)]
    fits = [
        sv.box_iou_batch(a[:, 2:], b[:, 2:]).reshape(len(a), len(b))
        for a, b in zip(truth, found, strict=True)
    ]
    return compute_hota_metrics(*ids, fits)["HOTA"], compute_identity_metrics(*ids, fits)["IDF1"]


def main() -> None:
    saved, rate = dict(np.load(sys.argv[1])), float(sys.argv[2])
    frames = np.unique(saved["truth"][:, 0])
    truth = by_frame(saved.pop("truth"), frames)
    results = {name: scores(truth, by_frame(rows, frames)) for name, rows in saved.items()}
    results["ByteTrack, default settings"] = scores(truth, byte_track(truth, frame_rate=rate))
    results["ByteTrack, the best of 8 settings"] = max(
        scores(
            truth,
            byte_track(
                truth,
                frame_rate=rate,
                lost_track_buffer=buffer,
                minimum_iou_threshold=overlap,
                minimum_consecutive_frames=1,
            ),
        )
        for buffer, overlap in product((30, 300), (0.001, 0.02, 0.1, 0.3))
    )
    for name, (hota, idf1) in results.items():
        print(f"{name:42} HOTA {100 * hota:4.1f}  IDF1 {100 * idf1:4.1f}")


if __name__ == "__main__":
    main()
