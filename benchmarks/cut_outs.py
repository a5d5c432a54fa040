"""Real pigs as sprites, from a folder with `frames/`, `outlines.json` and `tags.csv`."""

import csv
import json
from pathlib import Path

import cv2
import numpy as np

from herdmark.synth.sprites import Sprite, cut_out


def real_pigs(folder: Path) -> list[Sprite]:
    """Those that show whole and wear a tag, which tells the head end and is then painted out."""
    tags, sprites = list(csv.DictReader((folder / "tags.csv").read_text().splitlines())), []
    for name, outlines in json.loads((folder / "outlines.json").read_text()).items():
        image = cv2.imread(folder / "frames" / name)
        marks = np.zeros(image.shape[:2], np.uint8)
        for tag in (tag for tag in tags if tag["file"] == name):
            centre = round(float(tag["x"])), round(float(tag["y"]))
            cv2.circle(marks, centre, round(float(tag["size"]) * 0.9), 255, cv2.FILLED)
        image = cv2.inpaint(image, marks, 3, cv2.INPAINT_TELEA)
        for outline in map(np.array, outlines):
            pig = cut_out(image, outline)
            (rows, columns), marked = pig.cover.shape, cut_out(marks, outline).colours * pig.cover
            y, x = np.nonzero(marked > 128)
            if pig.cover.mean() < 0.5 or not 2.3 < columns / rows < 3.8 or len(x) < 200:
                continue
            ear = np.array([x.mean() - columns / 2, y.mean() - rows / 2]) / pig.length_px
            if abs(ear[0]) > 0.25 and x.std() < 0.08 * columns:
                way = int(np.sign(ear[0]))
                ears = np.array([ear * (way, 1)])
                sprites.append(
                    Sprite(pig.colours[:, ::way], pig.cover[:, ::way], pig.length_px, ears)
                )
    return sprites
