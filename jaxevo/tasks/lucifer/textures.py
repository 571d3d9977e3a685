"""Example images that need no download."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter


def scratched_cloth(count: int, seed: int = 0, size: int = 192) -> tuple[np.ndarray, np.ndarray]:
    """Images of a noisy weave under uneven light, with dark scratches, and their goals: uint8[count, size, size]."""
    rng = np.random.default_rng(seed)
    images, goals = zip(*(_one_cloth(rng, size) for _ in range(count)), strict=True)
    return np.stack(images), np.stack(goals)


def _one_cloth(rng: np.random.Generator, size: int) -> tuple[np.ndarray, np.ndarray]:
    down, across = np.indices((size, size)) + rng.uniform(0, 8, (2, 1, 1))
    weave = 1 + 0.14 * np.sin(across * 0.9) * np.sin(down * 0.9) + rng.normal(0, 0.1, (size, size))
    light = Image.fromarray(rng.uniform(0.25, 0.75, (3, 3)).astype(np.float32)).resize((size, size))

    goal = Image.new("L", (size, size))
    for _ in range(rng.integers(1, 4)):
        headings = rng.uniform(0, 2 * np.pi) + np.cumsum(rng.normal(0, 0.3, size // 10))
        corners = rng.uniform(0.2, 0.8, 2) * size + np.cumsum(
            6 * np.column_stack([np.cos(headings), np.sin(headings)]), 0
        )
        ImageDraw.Draw(goal).line(corners.ravel().tolist(), fill=255, width=3, joint="curve")
    depth = rng.uniform(0.25, 0.4) * np.asarray(goal.filter(ImageFilter.GaussianBlur(0.7))) / 255
    return (255 * np.asarray(light) * weave * (1 - depth)).clip(0, 255).astype(np.uint8), np.asarray(goal)
