"""Frames are fitted where they were drawn, and never on a neighbour's side."""

from random import Random

import numpy as np
from PIL import Image, ImageDraw

from qbank.render.paper.positions import BoxPosition
from qbank.scans.frames import fit_frame
from qbank.scans.geometry import corners, darkness_of


def test_a_frame_among_its_neighbours():
    chance, box = Random(1), BoxPosition(1, 70, 20, 55, 9)
    for _ in range(40):
        angle, shift = chance.uniform(-0.03, 0.03), [chance.uniform(-2.5, 2.5) for _ in "xy"]
        turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        page, drawn = Image.new("L", (1200, 300), 230), {}
        for x in (-58, 0, 58):
            for y in (-11, 0, 11):
                outline = corners(x - 27.5, y - 4.5, 55, 9) @ turn + (97.5, 24.5) + shift
                drawn[x, y] = outline
                # The neighbours are the darker, and so the more tempting.
                points = [tuple(point) for point in outline * 6 - 0.5]
                ImageDraw.Draw(page).line([*points, points[0]], 0 if x or y else 110, 2)
        found = fit_frame(darkness_of(page, 6), 6, box)
        assert np.abs(found - drawn[0, 0]).max() < 0.5
    assert fit_frame(darkness_of(Image.new("L", (1200, 300), 230), 6), 6, box) is None
