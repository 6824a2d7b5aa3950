"""Makes the pictures and the containers that the tests read."""

import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from tool import words

# What each of EXIF's orientations does to the stored rows.
SHOWN = {
    1: lambda a: a,
    2: lambda a: a[:, ::-1],
    3: lambda a: a[::-1, ::-1],
    4: lambda a: a[::-1],
    5: lambda a: a.swapaxes(0, 1),
    6: lambda a: np.rot90(a, -1),
    7: lambda a: a[::-1, ::-1].swapaxes(0, 1),
    8: lambda a: np.rot90(a),
}


def call(program, *arguments):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    subprocess.run(words(program, *arguments), check=True, capture_output=True)


def ramps(height, width, channels=3):
    """A picture with no symmetry, smooth enough to come through lossy coding."""
    y, x = np.mgrid[:height, :width] / np.array([height, width])[:, None, None]
    planes = [60 + 130 * x, 70 + 110 * y, 170 - 50 * x - 40 * y, 100 + 150 * x]
    return np.stack(planes[:channels], -1).round().astype(np.uint8)


def flat(red, size=(16, 16)):
    return Image.new("RGB", size, (red, 100, 50))


def exif(orientation):
    tags = Image.Exif()
    tags[274] = orientation
    return tags.tobytes()


def edit(name, change):
    Path(name).write_bytes(change(Path(name).read_bytes()))


# ---- TIFF ----

WIDTH, HEIGHT, PHOTOMETRIC, ORIENTATION, COLORMAP, EXTRA_SAMPLES = 256, 257, 262, 274, 320, 338
SUBFILE_TYPE = 254
MIN_IS_WHITE, MIN_IS_BLACK, RGB, PALETTE, CMYK = 0, 1, 2, 3, 5


def pack_rows(block, bits, order):
    if bits == 8 * block.itemsize:
        return block.astype(block.dtype.newbyteorder(order)).tobytes()
    digits = block.reshape(len(block), -1, 1) >> np.arange(bits - 1, -1, -1) & 1
    return np.packbits(digits.reshape(len(block), -1).astype(np.uint8), axis=1).tobytes()


def tiff_page(samples, photometric, tags=(), *, bits=0, planar=False, tile=0, order="<"):
    """Returns the tags and the uncompressed strips or tiles of a (height, width, n) array."""
    height, width, count = samples.shape
    bits = bits or 8 * samples.itemsize
    rows, columns = (tile, tile) if tile else (5, width)
    if tile:
        samples = np.pad(samples, ((0, -height % tile), (0, -width % tile), (0, 0)))
    blocks = [
        pack_rows(plane[y : y + rows, x : x + columns], bits, order)
        for plane in (np.split(samples, count, 2) if planar else [samples])
        for y in range(0, height, rows)
        for x in range(0, width, columns)
    ]
    sample_format = 1 + "uif".index(samples.dtype.kind)
    usual = {WIDTH: width, HEIGHT: height, 258: [bits] * count, 259: 1, PHOTOMETRIC: photometric}
    usual |= {277: count, 284: 1 + planar, 339: [sample_format] * count}
    return usual | ({322: tile, 323: tile} if tile else {278: rows}) | dict(tags), blocks


def write_tiff(name, *pages, order="<"):
    """Each page's directory comes before its pixels, so that a file can be cut within them."""
    file = bytearray(struct.pack(order + "2sHI", b"II" if order == "<" else b"MM", 42, 8))
    for number, (tags, blocks) in enumerate(pages, 1):
        offsets, sizes = (324, 325) if 322 in tags else (273, 279)
        tags = {offsets: [0] * len(blocks), sizes: list(map(len, blocks))} | tags
        lists = {tag: np.atleast_1d(tags[tag]) for tag in sorted(tags)}
        is_long = {t: t in (SUBFILE_TYPE, WIDTH, HEIGHT, offsets, sizes) for t in lists}
        values_at = len(file) + 6 + 12 * len(lists)
        pixels_at = values_at + sum(4 * len(values) for values in lists.values())
        lists[offsets] = pixels_at + np.cumsum([0, *map(len, blocks[:-1])])
        file += struct.pack(order + "H", len(lists))
        outside = b""
        for tag, values in lists.items():
            data = values.astype(order + ("u4" if is_long[tag] else "u2")).tobytes()
            if len(data) > 4:
                data, outside = struct.pack(order + "I", values_at + len(outside)), outside + data
            file += struct.pack(order + "HHI4s", tag, 3 + is_long[tag], len(values), data)
        rest = outside.ljust(pixels_at - values_at, b"\0") + b"".join(blocks)
        rest += bytes(len(rest) % 2)
        file += struct.pack(order + "I", values_at + len(rest) if number < len(pages) else 0) + rest
    Path(name).write_bytes(file)


# ---- MP4, HEIC and AVIF ----


def box(kind, contents):
    return struct.pack(">I4s", 8 + len(contents), kind.encode()) + contents


def boxes_in(data):
    while data:
        size, kind = struct.unpack_from(">I4s", data)
        yield kind.decode(), data[8:size]
        data = data[size:]


def rebuild(data, path, change):
    """Changes the contents of each box on a path, whose steps are (type, bytes before children)."""
    if not path:
        return change(data)
    (wanted, skip), *rest = path
    return b"".join(
        box(kind, c[:skip] + rebuild(c[skip:], rest, change) if kind == wanted else c)
        for kind, c in boxes_in(data)
    )


def clap(whole, left, top, width, height):
    across, down = 2 * left + width - whole[0], 2 * top + height - whole[1]
    return box("clap", struct.pack(">8i", width, 1, height, 1, across, 2, down, 2))


def add_properties(name, *properties):
    """Gives them to the primary item, ahead of its own as Sony's cameras do.

    The new header goes last in the file, so that no offset changes.
    """
    file = Path(name).read_bytes()
    meta = dict(boxes_in(file))["meta"]
    children = dict(boxes_in(meta[4:]))
    first = 1 + len(list(boxes_in(dict(boxes_in(children["iprp"]))["ipco"])))
    indices = bytes(0x80 | first + i for i in range(len(properties)))

    def associate(table):
        at = 0
        while table[at : at + 2] != children["pitm"][4:]:
            at += 3 + table[at + 2]
        count = bytes([table[at + 2] + len(indices)])
        return table[: at + 2] + count + indices + table[at + 3 :]

    boxes = rebuild(meta[4:], [("iprp", 0), ("ipco", 0)], lambda old: old + b"".join(properties))
    boxes = rebuild(boxes, [("iprp", 0), ("ipma", 8)], associate)
    Path(name).write_bytes(file.replace(b"meta", b"free", 1) + box("meta", meta[:4] + boxes))


def write_heif(name, pixels, options=""):
    """Writes a HEIC or an AVIF, as its name says, with little loss."""
    Image.fromarray(pixels).save("source.png")
    if name.endswith(".heic"):
        call("heif-enc", "-q 95 -p preset=ultrafast", options, "source.png -o", name)
    else:
        call("avifenc", "-s 10 --min 0 --max 0", options, "source.png", name)
    return name


def add_clap(name, aperture):
    """Puts it in each video track of an MP4 whose header comes last."""
    path = [(kind, 0) for kind in ("moov", "trak", "mdia", "minf", "stbl")]
    edit(name, lambda d: rebuild(d, [*path, ("stsd", 8), ("avc1", 78)], lambda c: c + aperture))
