import os
from array import array
from dataclasses import replace

import cv2
import numpy as np
import pytest
from recordings import image_message

from bimanual_ros.errors import InputError
from bimanual_ros.sources.encodings import ImageDecoder

# Smooth, so that halving the colour resolution changes little, and with three different channels.
PICTURE = cv2.resize(np.random.default_rng(0).integers(30, 226, (3, 4, 3), np.uint8), (64, 48))
GREY = cv2.cvtColor(PICTURE, cv2.COLOR_BGR2GRAY)
BAYER = [f"bayer_{pattern}8" for pattern in ("rggb", "bggr", "gbrg", "grbg")]
COLOUR = ["bgr8", "rgb8", "bgra8", "rgba8", "8UC3", "yuv422", "uyvy", "yuv422_yuy2", "yuyv", "nv21", "nv12", *BAYER]


def encoded(encoding):
    """PICTURE laid out by the encoding's definition, with no help from OpenCV."""
    planes = dict(zip("bgr", np.moveaxis(PICTURE, 2, 0), strict=True), a=np.full_like(GREY, 255))
    blue, green, red = (planes[name] / 255 for name in "bgr")
    luma = 0.299 * red + 0.587 * green + 0.114 * blue  # ITU-R BT.601
    y, u, v = np.rint([16 + 219 * luma, 128 + 126.4 * (blue - luma), 128 + 159.8 * (red - luma)]).astype(np.uint8)
    if encoding in ("mono8", "8UC1"):
        return image_message(GREY, encoding=encoding)
    if encoding in ("nv21", "nv12"):
        chroma = np.dstack([v, u] if encoding == "nv21" else [u, v])[::2, ::2].reshape(24, 64)
        return replace(image_message(np.vstack([y, chroma]), encoding=encoding), height=48)
    if encoding == "nv24":
        return replace(image_message(np.vstack([y, np.dstack([u, v]).reshape(96, 64)]), encoding=encoding), height=48)
    if encoding in BAYER:
        pixels = np.empty_like(GREY)
        for (row, column), name in zip(np.ndindex(2, 2), encoding[6:10], strict=True):
            pixels[row::2, column::2] = planes[name][row::2, column::2]
    elif "y" in encoding:
        chroma = np.dstack([u, v])[:, ::2].reshape(48, 64)
        pixels = np.dstack([chroma, y] if encoding in ("yuv422", "uyvy") else [y, chroma])
    else:
        pixels = np.dstack([planes[name] for name in ("bgr" if encoding == "8UC3" else encoding[:-1])])
    return image_message(pixels, encoding=encoding)


def decoded(message):
    return ImageDecoder().decode(message)


def difference(first, second):
    return np.abs(first.astype(int) - second).mean()


@pytest.mark.parametrize("encoding", [*COLOUR, "nv24"])
def test_every_colour_encoding_gives_the_same_picture(encoding):
    assert difference(decoded(encoded(encoding)), PICTURE) < 3  # what halving the colour resolution loses


@pytest.mark.parametrize("encoding", [*COLOUR, "mono8", "8UC1"])
def test_padded_rows_and_a_long_buffer_change_nothing(encoding):
    message = encoded(encoding)
    rows = np.pad(message.data.reshape(-1, message.step), ((0, 1), (0, 7)), constant_values=255)
    image = decoded(replace(message, step=message.step + 7, data=array("B", rows.tobytes())))  # as rclpy holds it
    assert np.array_equal(image, decoded(message))
    assert image.flags.c_contiguous


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
def test_sixteen_bit_grey_of_any_depth_and_byte_order_gives_the_same_picture(order, bits):
    pixels = np.rint(GREY / 255 * (2**bits - 1)).astype(f"{order}u2")
    assert np.array_equal(decoded(image_message(pixels, encoding="mono16")), np.dstack([GREY] * 3))


def test_a_dark_frame_is_not_mistaken_for_a_shallower_sensor():
    decoder = ImageDecoder()
    decoder.decode(image_message(np.full((2, 2), 4095, np.uint16), encoding="mono16"))
    assert decoder.decode(image_message(np.full((2, 2), 160, np.uint16), encoding="mono16")).max() == 10


@pytest.mark.parametrize(("encoding", "step"), [("nv21", 96), ("nv24", 192)])
def test_a_step_that_counts_the_chroma_is_read(encoding, step):
    assert np.array_equal(decoded(replace(encoded(encoding), step=step)), decoded(encoded(encoding)))


def test_nv24_pads_its_chroma_rows_twice_as_much():
    message = encoded("nv24")
    luma, chroma = (plane.reshape(48, -1) for plane in np.split(message.data, [64 * 48]))
    data = np.concatenate([np.pad(luma, ((0, 0), (0, 7))), np.pad(chroma, ((0, 0), (0, 14)))], axis=None)
    assert np.array_equal(decoded(replace(message, step=71, data=data)), decoded(message))


@pytest.mark.parametrize(
    ("pixels", "codec", "format_field"),
    [
        (PICTURE, "jpeg", "jpeg"),
        (PICTURE, "png", "png"),
        (PICTURE, "jpeg", "rgb8; jpeg compressed bgr8"),
        (PICTURE[..., ::-1], "png", "rgb8; png compressed rgb8"),
        (PICTURE.astype(np.uint16) * 257, "png", "bgr16; png compressed bgr16"),
        (encoded("bayer_rggb8").data.reshape(48, 64), "png", "bayer_rggb8; png compressed "),
    ],
)
def test_compressed_images_give_the_same_picture(pixels, codec, format_field):
    assert difference(decoded(replace(image_message(pixels, encoding=codec), format=format_field)), PICTURE) < 2


JPEG, PNG, RAW = (image_message(PICTURE, encoding=encoding) for encoding in ("jpeg", "png", "bgr8"))
WIDE = np.zeros((1, 8193), np.uint8)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (replace(RAW, data=RAW.data[:-1]), "buffer is short"),
        (replace(encoded("nv24"), data=encoded("nv24").data[:-1]), "buffer is short"),
        (replace(RAW, step=64), "step is 64"),
        (replace(RAW, width=0), "empty"),
        (replace(RAW, encoding="16UC1"), "depth"),
        (replace(RAW, encoding="32FC1"), "depth"),
        (replace(PNG, format="16UC1; compressedDepth png"), "depth"),
        (replace(RAW, encoding="hsv8"), "unknown image encoding 'hsv8'"),
        (replace(encoded("nv21"), width=63), "does not suit"),
        (replace(JPEG, data=JPEG.data[:-100]), "broken"),
        (replace(JPEG, data=JPEG.data[:30]), "broken"),
        (replace(PNG, data=PNG.data[:-100]), "broken"),
        (replace(JPEG, data=JPEG.data[:0]), "neither JPEG nor PNG"),
        *((image_message(WIDE, encoding=encoding), "at most 8192") for encoding in ("mono8", "jpeg", "png")),
    ],
)
def test_an_unusable_image_is_refused_with_its_cause(message, cause):
    with pytest.raises(InputError, match=cause):
        decoded(message)


@pytest.mark.parametrize("message", [JPEG, PNG], ids=["jpeg", "png"])
def test_damaged_bytes_give_a_picture_or_an_input_error(message):
    rng, refused = np.random.default_rng(1), 0
    for _ in range(200):
        data = message.data.copy()
        data[rng.integers(0, 200, 3)] = rng.integers(0, 256, 3)
        try:
            assert decoded(replace(message, data=data)).shape[2] == 3
        except InputError:
            refused += 1
    assert refused > 20


@pytest.mark.parametrize("encoding", ["bgr8", "rgb8", "bgra8", "rgba8", "mono8", "mono16", "yuv422", *BAYER])
def test_the_decoder_agrees_with_cv_bridge(encoding):
    if os.environ.get("BIMANUAL_DISTRO"):
        import cv_bridge
    else:
        cv_bridge = pytest.importorskip("cv_bridge", reason="cv_bridge needs Jazzy's NumPy and OpenCV")
    deep = image_message(GREY.astype(np.uint16) * 257, encoding=encoding)
    message = deep if encoding == "mono16" else encoded(encoding)
    expected = cv_bridge.CvBridge().imgmsg_to_cv2(replace(message, data=message.data.tobytes()), "bgr8")
    assert np.array_equal(decoded(message), expected)
