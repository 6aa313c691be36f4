"""Small inputs, sound and spoilt. They are made with no help from verify or the host's libm."""

import json
import struct
import zlib

ROWS, COLUMNS = 4, 64
SHAPE = [ROWS, COLUMNS]
FP4 = [0, 0.5, 1, 1.5, 2, 3, 4, 6]
E4M3 = [(code & 7 | 8 * (code > 7)) * 2.0 ** (max(code >> 3, 1) - 10) for code in range(127)]
NPY_TYPES = {"F32": "<f4", "F16": "<f2", "F64": "<f8", "U8": "|u1"}
SIZES = {"F64": "d", "F32": "f", "F16": "e", "I32": "i", "BF16": "H"}


def pack(kind, values):
    return struct.pack(f"<{len(values)}{SIZES.get(kind, 'B')}", *values)


def f32(value):
    return struct.unpack("<f", struct.pack("<f", value))[0]


def weights():
    state, values = 1, []
    for index in range(ROWS * COLUMNS):
        state = (state * 1103515245 + 12345) % 2**31
        values.append(((state >> 7) - 2**23) * 2.0 ** (index // 48 - 26))
    return values


def nearest(table, value):
    """The saturated code of a format whose magnitudes are `table`, with ties to even."""
    code = min(range(len(table)), key=lambda each: (abs(table[each] - abs(value)), each % 2))
    return code | (value < 0) << (len(table) - 1).bit_length()


def maxima(values, size):
    return [max(map(abs, values[at : at + size])) for at in range(0, len(values), size)]


def scaled(table, values, scales):
    size = len(values) // len(scales)
    return [nearest(table, value / scales[index // size]) for index, value in enumerate(values)]


def nibbles(codes):
    return [low | high << 4 for low, high in zip(codes[::2], codes[1::2], strict=True)]


def npy(descr, shape, data, fortran=False):
    header = repr({"descr": descr, "fortran_order": fortran, "shape": tuple(shape)}) + "\n"
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header.encode() + data


def safetensors(tensors):
    header, data = {}, b""
    for name, (kind, shape, values) in tensors.items():
        start, data = len(data), data + pack(kind, values)
        header[name] = {"dtype": kind, "shape": shape, "data_offsets": [start, len(data)]}
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def arrays():
    """Each array's type, shape and values. `x` is the original of the others."""
    x = weights()
    words = struct.unpack(f"<{len(x)}I", pack("F32", x))
    exponents = [(struct.unpack("<I", pack("F32", [a]))[0] >> 23) - 2 for a in maxima(x, 32)]
    mx = scaled(FP4, x, [2.0 ** (code - 127) for code in exponents])
    t = f32(max(map(abs, x)) / 2688)
    nv_scales = [nearest(E4M3, a / 6 / t) for a in maxima(x, 16)]
    nv = scaled(FP4, x, [E4M3[code] * t for code in nv_scales])
    row_scales = [f32(a / 448) for a in maxima(x, COLUMNS)]
    tile_scales = [f32(a / 448) for a in maxima(x, 32)]
    return {
        "x": ("F32", SHAPE, x),
        "x64": ("F64", SHAPE, x),
        "f16": ("F16", SHAPE, x),
        "f16-off": ("F16", SHAPE, [value * (1 + 2**-10) for value in x]),
        "bf16-cut": ("BF16", SHAPE, [word >> 16 for word in words]),
        "fp8": ("U8", SHAPE, scaled(E4M3, x, [1])),
        "row": ("U8", SHAPE, scaled(E4M3, x, row_scales)),
        "row-scales": ("F32", [ROWS, 1], row_scales),
        "tile": ("U8", SHAPE, scaled(E4M3, x, tile_scales)),
        "tile-scales": ("F32", [ROWS, 2], tile_scales),
        "mx": ("U8", [ROWS, COLUMNS // 2], nibbles(mx)),
        "mx-high": ("U8", [ROWS, COLUMNS // 2], nibbles(mx[::-1])[::-1]),
        "mx-bytes": ("U8", SHAPE, mx),
        "mx-scales": ("U8", [ROWS, 2], exponents),
        "nv": ("U8", [ROWS, COLUMNS // 2], nibbles(nv)),
        "nv-scales": ("U8", [ROWS, 4], nv_scales),
        "nv-t": ("F32", [1], [t]),
    }


def array_files(made):
    files = {}
    for name, (kind, shape, values) in made.items():
        files[f"{name}.bin"] = pack(kind, values)
        files[f"{name}.npy"] = npy(NPY_TYPES.get(kind, "|V2"), shape, files[f"{name}.bin"])
    x = made["x"][2]
    by_column = [x[row * COLUMNS + column] for column in range(COLUMNS) for row in range(ROWS)]
    return files | {
        "x-big.npy": npy(">f4", SHAPE, struct.pack(f">{len(x)}f", *x)),
        "x-fortran.npy": npy("<f4", SHAPE, pack("F32", by_column), fortran=True),
        "x-flat.npy": npy("<f4", [len(x)], files["x.bin"]),
        "x-void.npy": npy("|V4", SHAPE, files["x.bin"]),
        "cut.npy": files["f16.npy"][:-3],
        "cut.bin": files["f16.bin"][:-3],
        "complex.npy": npy("<c8", [1], bytes(8)),
        "beside/w.npy": files["f16.npy"],
        "beside/w.inputs.npy": files["x.npy"],
        "arrays-in/a.npy": files["x.npy"],
        "arrays-in/b.npy": files["x.npy"],
        "arrays-out/a.npy": files["f16.npy"],
        "arrays-out/b.npy": files["f16-off.npy"],
        "arrays-out/c.npy": files["f16.npy"],
        "arrays-out/other.bin": files["f16.bin"],
        "arrays-out/deeper/a.npy": files["f16.npy"],
    }


def checkpoint_files(made):
    def changed(name, kind=None, shape=None, each=lambda value: value):
        old_kind, old_shape, values = made[name]
        return kind or old_kind, shape or old_shape, [each(value) for value in values]

    mx = {"w": made["mx"], "w_scale": made["mx-scales"]}
    nv = {"w": made["nv"], "w_scale": changed("nv-scales", "F8_E4M3"), "w_scale_2": made["nv-t"]}
    row = {"w": changed("row", "F8_E4M3"), "w_scale": made["row-scales"]}
    odd = [float("inf"), *made["x"][2][1:64], *[0.0] * 64, float("nan"), *made["x"][2][129:]]
    checkpoints = {
        "x": {"w": made["x"]},
        "x-odd": {"w": ("F32", SHAPE, odd)},
        "x-two": {"w": made["x"], "v": made["x"]},
        "x-experts": {"w": changed("x", shape=[2, 2, COLUMNS])},
        "cast": {"w": changed("fp8", "F8_E4M3")},
        "mx": mx,
        "mx-off": mx | {"w_scale": changed("mx-scales", each=lambda code: code + 1)},
        "nv": nv,
        "nv-no-t": {"w": nv["w"], "w_scale": nv["w_scale"]},
        "nv-named": {"w_q": nv["w"], "w_sf": nv["w_scale"], "w_t": nv["w_scale_2"]},
        "nv-experts": {
            "w": changed("nv", shape=[2, 2, COLUMNS // 2]),
            "w_scale": changed("nv-scales", "F8_E4M3", [2, 2, 4]),
            "w_scale_2": ("F32", [2], made["nv-t"][2] * 2),
        },
        "row": row,
        "row-nudged": row | {"w_scale": changed("row-scales", each=lambda s: s * (1 + 2**-20))},
        "row-negative": row | {"w_scale": changed("row-scales", each=lambda s: -s)},
        "row-zero": row | {"w_scale": changed("row-scales", each=lambda _: 0)},
        "row-integers": row | {"w": changed("row", "I8")},
        "row-bad-grid": row | {"w_scale": ("F32", [3, 5], [1] * 15)},
        "extra": row | {"u": made["f16"], "count": ("I32", [1], [7])},
        "empty": {},
        "shards/m-00001-of-00002": {"w": mx["w"]},
        "shards/m-00002-of-00002": {"w_scale": mx["w_scale"], "v": made["f16"]},
        "lost-shard/m-00001-of-00002": mx,
        "mixed/w": mx,
        "mixed/w.inputs": {"w": made["x"]},
    }
    files = {f"{name}.safetensors": safetensors(each) for name, each in checkpoints.items()}
    return files | {"cut.safetensors": files["mx.safetensors"][:-1]}


def text_files():
    head = "# from: f32\n# to: f16\n"
    rows = "input,output\n3f800000,3c00\n3f801000,3c00\n477ff000,7c00\n"
    texts = {
        "good.csv": head + rows,
        "mixed/good.csv": head + rows,
        "mixed/notes.txt": "Nothing to check.\n",
        "bare.csv": rows,
        "wrong.csv": head + rows + "3f803000,3c01\n7fc00000,7c00\n",
        "bad-row.csv": head + rows + "3f80000g,3c00\n",
        "hip.csv": "# producer: hip\n# version: 7.1.0\n" + head + rows,
        "empty.csv": "",
        "f32_to_f16.rminMag.txt": "3F801000 3C00 01\n477FF000 7BFF 01\n3F800000 3C00 01\n",
        "unnamed.txt": "3F801000 3C00 01\n477FF000 7C00 05\n",
        "decimal.txt": "# round: rtz\n3C00 3F800000 3FF0000000000000 1\n",
        "values.txt": "".join(f"{value!r}\n" for value in weights()[:40]),
        "cut.h": "#include <bit>\n"
        "inline unsigned cut(float x) { return std::bit_cast<unsigned>(x) >> 16; }\n",
    }
    files = {name: text.encode() for name, text in texts.items()}
    return files | {
        "good.csv.gz": zlib.compress(files["good.csv"], 0, wbits=31),
        "utf-16.csv": texts["good.csv"].encode("utf-16"),
    }


def write_made_files(folder):
    made = arrays()
    for name, content in (array_files(made) | checkpoint_files(made) | text_files()).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
