"""Text as a mask. OpenCV draws little but ASCII, so other letters come from a system font, through Pillow."""

import shutil
import subprocess
import unicodedata
from functools import lru_cache

import cv2
import numpy as np

from bimanual_ros.geometry import Array

_FONT = cv2.FONT_HERSHEY_SIMPLEX
_BASELINE, _EM = 0.74, 0.76  # of a line's height
_HERSHEY_LINE = 42  # px of line for a font scale of 1
_THIN_BELOW = 34  # px of line; strokes are 1 px wide for every so many


@lru_cache(maxsize=256)
def lettering(text: str, height: int) -> Array:
    """One line, so many pixels high: 255 where there is ink."""
    text = " ".join(text.split())
    if not text.isascii():
        if font := font_for(text):
            return _by_pillow(text, height, *font)
        text = in_ascii(text)
    scale, thickness = height / _HERSHEY_LINE, max(round(height / _THIN_BELOW), 1)
    mask = np.zeros((height, cv2.getTextSize(text, _FONT, scale, thickness)[0][0] + 1), np.uint8)
    cv2.putText(mask, text, (0, round(_BASELINE * height)), _FONT, scale, (255,), thickness, cv2.LINE_AA)
    return mask


def in_ascii(text: str) -> str:
    r"""Accents are dropped, and other letters are written like \u505c, so that two labels still differ."""
    bare = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return unicodedata.normalize("NFC", bare).encode("ascii", "backslashreplace").decode()


def font_for(text: str) -> tuple[str, int] | None:
    """The file and index of an installed font with all these letters, if Pillow is there to draw it."""
    return _font_with(frozenset(letter for letter in text if not letter.isascii()))


@lru_cache(maxsize=256)
def _font_with(letters: frozenset[str]) -> tuple[str, int] | None:
    try:
        import PIL.ImageFont  # noqa: F401
    except ImportError:
        return None
    if not shutil.which("fc-match"):
        return None
    codes = " ".join(f"{ord(letter):x}" for letter in letters)
    wanted = f":outline=true:color=false:charset=20-7e {codes}"
    # fc-match names the best font even if it lacks the letters, and fc-list names all that have them, in no order.
    able, best_first = (
        subprocess.run([*command, "--format=%{index} %{file}\n"], capture_output=True, text=True).stdout.splitlines()
        for command in (["fc-list", wanted], ["fc-match", "--all", f"sans-serif{wanted}"])
    )
    index, _, file = next((font for font in best_first if font in able), "").partition(" ")
    return (file, int(index)) if file else None


def _by_pillow(text: str, height: int, file: str, index: int) -> Array:
    from PIL import Image, ImageDraw, ImageFont

    font = ImageFont.truetype(file, round(_EM * height), index)
    mask = Image.new("L", (round(font.getlength(text)) + 1, height))
    ImageDraw.Draw(mask).text((0, round(_BASELINE * height)), text, fill=255, font=font, anchor="ls")
    return np.asarray(mask)
