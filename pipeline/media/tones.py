"""HDR (ITU-R BT.2100) as a standard screen would show it.

FFmpeg's own mapping clips what is brighter than paper, which turns a sunlit red into orange.
"""

from functools import cache

import numpy as np
from av.video.reformatter import ColorTrc
from numpy.typing import NDArray
from PIL.ImageFilter import Color3DLUT

HDR = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
# In nits: paper white by BT.2408, and the screen that HLG is graded on.
WHITE, HLG_PEAK = 203, 1000
# Light above this share of white is pressed into what is left.
KNEE = 0.6
GAMMA = 2.4
_LUMINANCE = np.array([0.2627, 0.6780, 0.0593])
_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)

Light = NDArray[np.float64]


@cache
def standard_colours(transfer: int) -> Color3DLUT:
    """A filter from BT.2020 red, green and blue to standard ones."""
    size = 52
    signal = np.moveaxis(np.indices((size,) * 3)[::-1], 0, -1) / (size - 1)
    return Color3DLUT(size, _shown(signal, transfer).astype(np.float32))


@cache
def standard_luma(transfer: int) -> NDArray[np.uint8]:
    """A table from HDR's eight-bit luma to standard luma, both from 16 to 235."""
    signal = np.clip((np.arange(256) - 16) / 219, 0, 1)
    grey = _shown(np.repeat(signal[:, None], 3, axis=1), transfer)[:, 1]
    return (16.5 + grey * 219).astype(np.uint8)


def _shown(signal: Light, transfer: int) -> Light:
    light = np.maximum(_light(signal, transfer) / WHITE @ _TO_BT709.T, 0)
    # All three channels are turned down alike, which keeps the hue of what is bright.
    peak = np.maximum(light.max(axis=-1), KNEE)
    over = (peak - KNEE) / (1 - KNEE)
    light *= ((KNEE + (1 - KNEE) * over / (1 + over)) / peak)[..., None]
    return light ** (1 / GAMMA)


def _light(signal: Light, transfer: int) -> Light:
    """In nits."""
    if transfer == ColorTrc.SMPTE2084:
        root = signal ** (32 / 2523)
        ratio = np.maximum(root - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * root)
        return ratio ** (8192 / 1305) * 10_000
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    scene = np.where(signal <= 0.5, signal**2 / 3, bright)
    return scene * ((scene @ _LUMINANCE) ** 0.2)[..., None] * HLG_PEAK
