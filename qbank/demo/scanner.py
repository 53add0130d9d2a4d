"""A simulated scanner and phone camera, for the demonstration, the benchmark and the tests."""

from collections.abc import Iterable
from io import BytesIO
from itertools import product
from pathlib import Path
from random import Random
from typing import Literal

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from qbank.demo.paper import DPI
from qbank.scans.geometry import corners, fit_perspective, mapped

Device = Literal["copier", "bilevel", "phone"]
_SPECKS = 150
_MESH = 12


def scanned(page: Image.Image, device: Device, seed: str) -> Image.Image:
    """A page of `DPI` as the device would give it: askew, dusty, and any way up.

    A phone sees it in perspective on a dark table, curled and partly in shadow.
    """
    chance = Random(seed)
    page = _dusty(page, chance)
    if device == "phone":
        page = _photographed(page, chance)
    else:
        shift = round(chance.gauss(0, 8)), round(chance.gauss(0, 8))
        skew = chance.uniform(-1.5, 1.5)
        page = page.rotate(skew, Image.Resampling.BILINEAR, translate=shift, fillcolor=235)
    noise = np.random.default_rng(chance.getrandbits(32)).standard_normal(page.size[::-1], "f")
    levels = np.asarray(page.filter(ImageFilter.BoxBlur(0.3))) * np.float32(0.95) + 3 * noise
    page = Image.fromarray(levels.clip(0, 255).astype(np.uint8))
    page = page.rotate(90 * chance.randrange(4), expand=True)
    if device == "bilevel":
        return page.point(lambda level: 255 * (level > 165), "1")
    compressed = BytesIO()
    page.save(compressed, "JPEG", quality=60)
    return Image.open(compressed)


def save_pile(pages: Iterable[Image.Image], path: Path) -> None:
    """Save the pages as one PDF or TIFF, by the path's suffix."""
    first, *rest = pages
    path.parent.mkdir(parents=True, exist_ok=True)
    first.save(path, save_all=True, append_images=rest, resolution=DPI)


def _dusty(page: Image.Image, chance: Random) -> Image.Image:
    page = page.copy()
    canvas = ImageDraw.Draw(page)
    for _ in range(_SPECKS):
        x, y = chance.randrange(page.width), chance.randrange(page.height)
        canvas.ellipse((x, y, x + chance.randint(1, 3), y + chance.randint(1, 3)), 60)
    return page


def _photographed(page: Image.Image, chance: Random) -> Image.Image:
    width, height = page.size
    size = round(width * 1.25), round(height * 1.2)
    jolts = np.array([[chance.uniform(-0.05, 0.05) * width for _ in "xy"] for _ in range(4)])
    seen = corners(0.125 * width, 0.1 * height, width, height) + jolts
    to_page = fit_perspective(seen, corners(0, 0, width, height))
    curl = np.array([chance.uniform(-16, 16), chance.uniform(-16, 16)])
    xs, ys = (np.linspace(0, side, _MESH + 1).round().astype(int).tolist() for side in size)
    mesh = []
    for i, j in product(range(_MESH), repeat=2):
        cell = left, top, right, bottom = xs[i], ys[j], xs[i + 1], ys[j + 1]
        quad = mapped(
            to_page, np.array([(left, top), (left, bottom), (right, bottom), (right, top)])
        )
        quad += curl * np.sin(np.pi * quad[:, ::-1] / (height, width))
        mesh.append((cell, quad.ravel().tolist()))
    photo = page.transform(
        size, Image.Transform.MESH, mesh, Image.Resampling.BILINEAR, fillcolor=70
    )
    across, down = np.linspace(0, 1, size[0], dtype="f"), np.linspace(0, 1, size[1], dtype="f")
    edge = across + chance.uniform(-1, 1) * (down[:, None] - 0.5) - chance.uniform(0.3, 0.9)
    light = (0.95 - 0.15 * down[:, None]) * (1 - 0.35 * (edge * 30).clip(0, 1))
    return Image.fromarray((np.asarray(photo) * light).astype(np.uint8))
