"""Train the handwriting reader, and write its weights.

Needs PyTorch, which qbank itself does not. From the repository's root:

    PYTHONPATH=. python scripts/train_handwriting.py DIGITS_FOLDER FONTS_FOLDER

DIGITS_FOLDER holds the uncompressed pendigits-orig.tra and pendigits-orig.tes, renamed
pendigits-train and pendigits-test, and optdigits-orig.tra. FONTS_FOLDER holds the .woff files.
With PyTorch 2.13, training takes about 22 minutes on one core that has bfloat16 instructions.
Afterwards run benchmarks/handwriting.py with --tuning, which fits the calibration in reader.py.

The network learns from 120,000 simulated boxes of random digits. They are composed from qbank's
simulated pen and these sources, none of which is in this repository:

- E. Alpaydin and F. Alimoglu, Pen-Based Recognition of Handwritten Digits, UCI Machine Learning
  Repository, https://doi.org/10.24432/C5MG6K: the original strokes of 40 writers, distorted.
- E. Alpaydin and C. Kaynak, Optical Recognition of Handwritten Digits, UCI Machine Learning
  Repository, https://doi.org/10.24432/C50P49: the original training bitmaps, thinned to strokes
  and distorted.
- Handwriting fonts from Fontsource: digits, `%`, letters and symbols, thinned to strokes. Each is
  under the SIL OFL 1.1, by its own licence file.

Both UCI sets are taken to be under CC BY 4.0. That is the licence in UCI's donation policy, and the
one that other users of both sets quote from their UCI records.

The fonts, each at weight 400 in its Latin subset: annie-use-your-telescope, architects-daughter,
bad-script, caveat, cedarville-cursive, chilanka, comic-neue, covered-by-your-grace, dancing-script,
delicious-handrawn, delius, farsan, gaegu, gloria-hallelujah, gochi-hand, handlee, indie-flower,
itim, kalam, liu-jian-mao-cao, long-cang, mansalva, marck-script, nanum-pen-script, neucha,
oooh-baby, patrick-hand, playpen-sans, poor-story, reenie-beanie, shadows-into-light,
shantell-sans, short-stack, sriracha, sue-ellen-francisco, swanky-and-moo-moo, the-girl-next-door,
twinkle-star, zen-kurenaido, zhi-mang-xing. The last two are held out.
"""

import argparse
import time
from itertools import groupby
from pathlib import Path

import handwriting_glyphs as glyphs
import numpy as np
import torch
from handwriting_boxes import make_box
from torch import nn
from torch.nn import functional

from qbank.scans.handwriting import network
from qbank.scans.handwriting.line import LINE_HEIGHT, find_writing

BATCH = 32
FEATURES = 128


def convolution(inputs, outputs, kernel, **options):
    layer = nn.Conv2d(inputs, outputs, kernel, bias=False, **options)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Reader(nn.Module):
    """The network that `network.label_columns` runs, with batch normalisation for training."""

    def __init__(self):
        super().__init__()
        self.picture = nn.Sequential()
        inputs, height = 1, LINE_HEIGHT
        for channels, kernel, stride in network.PICTURE_LAYERS:
            self.picture.append(
                convolution(inputs, channels, kernel, stride=stride, padding=kernel // 2)
            )
            inputs, height = channels, height // stride[0]
        self.columns = convolution(inputs, FEATURES, (height, 1))
        self.context = nn.ModuleList(
            convolution(FEATURES, FEATURES, (1, 3), dilation=(1, step), padding=(0, step))
            for step in network.CONTEXT_LAYERS
        )
        self.labels = nn.Conv2d(FEATURES, len(network.LABELS), 1)

    def forward(self, lines):
        values = self.columns(self.picture(lines))
        for layer in self.context:
            values = values + layer(values)
        values = functional.dropout(values, 0.1, self.training)
        return self.labels(values)[:, :, 0].permute(2, 0, 1).float().log_softmax(2)

    def save(self, path):
        """Write each layer as a matrix and a bias, with its normalisation folded in."""
        blocks = {f"picture{index}": block for index, block in enumerate(self.picture)}
        blocks |= {f"context{index}": block for index, block in enumerate(self.context)}
        blocks["columns"] = self.columns
        layers = {name: nn.utils.fuse_conv_bn_eval(*block[:2]) for name, block in blocks.items()}
        arrays = {}
        for name, layer in (layers | {"labels": self.labels}).items():
            arrays[name] = layer.weight.permute(2, 3, 1, 0).flatten(0, 2).detach().half().numpy()
            arrays[f"{name}_bias"] = layer.bias.detach().numpy()
        np.savez_compressed(path, **arrays)


def load_sources(digits, fonts):
    """Return the sources of characters for training, and a few writers and fonts held out."""
    pens = [
        hand | {"pen": True}
        for name in ("pendigits-train", "pendigits-test")
        for hand in glyphs.pendigits(digits / name)
    ]
    faces = [glyphs.font(path) for path in sorted(fonts.rglob("*.woff"))]
    training = [
        (0.48, pens[:-4]),
        (0.12, [glyphs.optdigits(digits / "optdigits-orig.tra")]),
        (0.2, [glyphs.simulated() | {"pen": True}]),
        (0.2, faces[:-2]),
    ]
    return training, [(0.8, pens[-4:]), (0.2, faces[-2:])]


def make_lines(sources, count, rng):
    lines = []
    while len(lines) < count:
        pixels, label = make_box(sources, rng)
        line = find_writing(pixels).line
        if line is not None:
            lines.append(((line * 255).astype(np.uint8), label))
    return lines


def batches(lines, rng):
    """Yield the lines in random batches of similar width."""
    order = np.argsort([line.shape[1] + rng.uniform(0, 8) for line, _ in lines])
    for start in rng.permutation(len(lines) // BATCH) * BATCH:
        chosen = [lines[index] for index in order[start : start + BATCH]]
        # Few distinct widths let PyTorch reuse its compiled convolutions.
        width = -(-max(line.shape[1] for line, _ in chosen) // 16) * 16
        pictures = np.zeros((BATCH, 1, LINE_HEIGHT, width), np.float32)
        for picture, (line, _) in zip(pictures, chosen, strict=True):
            left = rng.integers(width - line.shape[1] + 1)
            picture[0, :, left : left + line.shape[1]] = line / np.float32(255)
        yield torch.from_numpy(pictures), [label for _, label in chosen]


def distorted(pictures):
    """Return the pictures bent a little, so that no line is seen twice alike."""
    count, _, height, width = pictures.shape
    grid = functional.affine_grid(torch.eye(2, 3)[None], (1, 1, height, width), False)
    pushes = torch.randn(count, 2, 3, width // 12 + 1) * 0.9
    pushes *= torch.tensor([2 / width, 2 / height])[:, None, None]
    pushes = functional.interpolate(pushes, (height, width), mode="bilinear", align_corners=True)
    bent = functional.grid_sample(pictures, grid + pushes.permute(0, 2, 3, 1), align_corners=False)
    return bent * torch.empty(count, 1, 1, 1).uniform_(0.8, 1.25)


def loss_of(scores, labels):
    targets = torch.tensor([network.LABELS.index(name) for name in "".join(labels)])
    lengths = [len(label) for label in labels]
    total = functional.ctc_loss(
        scores, targets, [len(scores)] * BATCH, lengths, reduction="sum", zero_infinity=True
    )
    return total / BATCH


def share_right(model, lines):
    right = []
    with torch.no_grad():
        for pictures, labels in batches(lines, np.random.default_rng(0)):
            for path, label in zip(model(pictures).argmax(2).T.tolist(), labels, strict=True):
                text = "".join(network.LABELS[index] for index, _ in groupby(path) if index)
                if not {network.OTHER, network.CORRECTION} & set(label):
                    right.append(text.replace(",", ".") == label.replace(",", "."))
    return np.mean(right)


def train(lines, held_out, epochs, rng, out):
    model = Reader().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 3e-3, total_steps=epochs * (len(lines) // BATCH), pct_start=0.1
    )
    for epoch in range(1, epochs + 1):
        model.train()
        losses = []
        for pictures, labels in batches(lines, rng):
            with torch.no_grad():
                pictures = distorted(pictures).contiguous(memory_format=torch.channels_last)
            with torch.autocast("cpu", torch.bfloat16):
                scores = model(pictures)
            loss = loss_of(scores, labels)
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(model.parameters(), 5)
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
        model.eval()
        model.save(out)
        print(
            f"epoch {epoch}: loss {np.mean(losses):.3f}, held-out numbers right "
            f"{share_right(model, held_out):.1%}, {time.process_time():.0f} s of CPU",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("digits", type=Path, help="the folder with pendigits and optdigits")
    parser.add_argument("fonts", type=Path, help="a folder of handwriting fonts, as .woff")
    parser.add_argument("--lines", type=int, default=120_000)
    parser.add_argument("--epochs", type=int, default=8)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path(network.__file__).with_name("weights.npz"))
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(options.seed)
    rng = np.random.default_rng(options.seed)
    training, held_out = load_sources(options.digits, options.fonts)
    lines = make_lines(training, options.lines, rng)
    train(lines, make_lines(held_out, 1500, rng), options.epochs, rng, options.out)


if __name__ == "__main__":
    main()
