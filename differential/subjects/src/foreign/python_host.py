"""The child process that a Python expression runs in. protocol.hpp has what it speaks."""

import ctypes
import importlib
import os
import struct
import sys
import time
import types
import warnings
from typing import Any, BinaryIO

# verify runs one host on each core, so a thread pool in each would only contend.
os.environ.setdefault("OMP_NUM_THREADS", "1")
try:
    np: Any = importlib.import_module("numpy")
except ModuleNotFoundError:
    sys.exit(f"{sys.executable} has no numpy; set PYTHON to an interpreter that has")

CALL = struct.Struct("=11Q")
REPLY = struct.Struct("=2Q")
BUFFER = struct.Struct("=11Q32s")
MOST_AXES = 8
RANGE = 1
CASES = 4
DOT = 7
CACHE_LINE = 64


class Operand:
    """One of the arrays that the expression sees."""

    def __init__(self, description: str) -> None:
        self.name, dtype, width = description.split(":")
        self.dtype = np.dtype(dtype)
        self.spare_bits = 8 * self.dtype.itemsize - int(width)

    def typed(self, bits: Any, misalignment: int) -> Any:
        size = self.dtype.itemsize
        room = np.empty(bits.size + CACHE_LINE + misalignment, f"u{size}")
        start = -room.ctypes.data % CACHE_LINE // size + misalignment
        room[start : start + bits.size] = bits.reshape(-1)
        x = room[start : start + bits.size].view(self.dtype).reshape(bits.shape)
        if self.dtype.kind == "i" and self.spare_bits:
            return x << self.spare_bits >> self.spare_bits
        return x


class Expression:
    """The user's expression, over arrays of bit patterns."""

    def __init__(self, arguments: list[str], modules: list[str]) -> None:
        text, label, environments, operands = arguments
        self.names: dict[str, Any] = {"np": np, "numpy": np}
        for module in modules:
            exec(f"import {module}", self.names)
        self.code = compile(text.strip(), label, "eval")
        self.operands = [Operand(description) for description in operands.split(",")]
        self.environments = [bytes.fromhex(state) for state in environments.split(",")]
        self.set_environment = ctypes.CDLL(None).fesetenv

    def __call__(self, arrays: list[Any], misalignment: int = 0, environment: int = 0) -> Any:
        for index, operand in enumerate(self.operands):
            self.names[operand.name] = operand.typed(arrays[index], misalignment)
        self.set_environment(self.environments[environment])
        try:
            return eval(self.code, self.names)
        finally:
            self.set_environment(self.environments[0])


def mentions(code: types.CodeType, name: str) -> bool:
    inner = (each for each in code.co_consts if isinstance(each, types.CodeType))
    return name in code.co_names or any(mentions(each, name) for each in inner)


def is_tensor(result: Any) -> bool:
    return "torch" in sys.modules and isinstance(result, sys.modules["torch"].Tensor)


def array_of(result: Any) -> Any:
    """The result in numpy, little-endian and contiguous."""
    if is_tensor(result):
        # numpy has no type for most of PyTorch's narrow floats.
        result = result.detach().cpu().contiguous()
        if result.is_floating_point():
            signed = getattr(sys.modules["torch"], f"int{8 * result.element_size()}")
            result = result.view(signed).numpy().view(f"V{result.element_size()}")
    array = np.asarray(result, order="C")
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


class Converter:
    """An expression whose result is read as call_shape.hpp says."""

    def __init__(self, expression: Expression, shape: str) -> None:
        self.expression = expression
        self.gives_i4 = shape.startswith("i4:")
        numbers = map(int, shape.rpartition(":")[2].split(","))
        self.lanes, self.is_high_first, kept_bits, size, self.lane_bits, self.op, *_ = numbers
        self.dtype = np.dtype(f"u{size}")
        self.kept_bits = kept_bits & np.iinfo(self.dtype).max

    def elements_of(self, array: Any) -> Any:
        if array.dtype.kind in "iubO":
            cut = array.astype(self.dtype, copy=False)
            return np.where(cut >= 0xF8, cut & 0x0F, cut) if self.gives_i4 else cut
        if array.itemsize != self.dtype.itemsize:
            sys.exit(
                f"the result's elements have {array.itemsize} bytes; they must be "
                f"integers, or have the {self.dtype.itemsize} of an element of the target"
            )
        return array.view(self.dtype)

    def unpacked(self, array: Any, calls: int) -> Any:
        size = (self.lanes * self.lane_bits + 7) // 8
        if array.size == calls and array.dtype.kind in "iu" and array.itemsize >= size:
            words = array.view("u1").reshape(calls, -1)[:, :size].copy()
        elif array.nbytes == calls * size and array.dtype.kind != "O":
            words = array.view("u1").reshape(calls, size)
        else:
            sys.exit(
                f"the expression gave {array.size} values of {array.itemsize} bytes for {calls} "
                f"rows of x; each row must give {self.lanes} values, or {size} packed bytes"
            )
        if self.lane_bits >= 8:
            return words.view(self.dtype)
        slots = np.empty((calls, self.lanes), "u1")
        for slot in range(self.lanes):
            byte, shift = divmod(slot * self.lane_bits, 8)
            slots[:, slot] = words[:, byte] >> shift
            if shift + self.lane_bits > 8:
                slots[:, slot] |= words[:, byte + 1] << (8 - shift)
        slots &= (1 << self.lane_bits) - 1
        if used := self.lanes * self.lane_bits % 8:
            slots[words[:, -1] >> used != 0, -1] |= 0x80
        return slots

    def __call__(self, arrays: list[Any], misalignment: int = 0, environment: int = 0) -> Any:
        count = arrays[0].size
        if self.op == DOT:
            length = len(arrays) // 2
            arrays = [np.stack(arrays[:length], 1), np.stack(arrays[length:-1], 1), arrays[-1]]
        if self.lanes > 1:
            arrays = [array.reshape(-1, self.lanes) for array in arrays]
        result = self.expression(arrays, misalignment * self.lanes, environment)
        if self.lanes > 1 and isinstance(result, tuple):
            result = np.stack([array_of(lane) for lane in result], axis=-1)
        array = array_of(result).reshape(-1)
        if array.size == count:
            bits = self.elements_of(array)
        elif self.lanes > 1:
            bits = self.unpacked(array, count // self.lanes)
        else:
            sys.exit(f"the expression gave {array.size} values for {count} inputs")
        if self.is_high_first:
            bits = bits.reshape(-1, self.lanes)[:, ::-1]
        if self.kept_bits != np.iinfo(self.dtype).max:
            bits = bits & self.dtype.type(self.kept_bits)
        return bits.reshape(-1)

    def runs_of_range(self, first: int, count: int) -> Any:
        block = (1 << 16) // self.lanes * self.lanes
        deadline = time.monotonic() + 0.1
        pieces = []
        for start in range(first, first + count, block):
            length = min(block, first + count - start)
            out = self([np.arange(length, dtype="u4") + np.uint32(start % 2**32)])
            ends = np.append(np.flatnonzero(out[1:] != out[:-1]), length - 1)
            runs = np.empty((len(ends), 2), "u8")
            runs[:, 0] = np.diff(ends, prepend=-1)
            runs[:, 1] = out[ends]
            pieces.append(runs)
            if time.monotonic() > deadline:
                break
        return np.concatenate(pieces)

    def results_of_cases(self, first: int, count: int, width: int, padding: int) -> Any:
        numbers = np.arange(count, dtype="u4") + np.uint32(first)
        shifts = range(width * (len(self.expression.operands) - 1), -1, -width)
        codes = [numbers >> np.uint32(shift) & np.uint32(2**width - 1) for shift in shifts]
        return self(
            [each.astype("u8") << np.uint64(padding) for each in codes] if padding else codes
        )

    def answer(self, call: tuple[int, ...], inputs: list[Any]) -> list[Any]:
        task, _, first, count, calls, offset, _, rounding, flush, *_ = call
        if task == RANGE:
            return [self.runs_of_range(first, count)]
        if task == CASES:
            return [self.results_of_cases(first, count, *inputs[0].tolist())]
        words = np.empty_like(inputs[0])
        length = calls * self.lanes or words.size
        for start in range(0, words.size, length):
            piece = slice(start, start + length)
            words[piece] = self([array[piece] for array in inputs], offset, 2 * rounding + flush)
        return [words]


def quantized(expression: Expression, values: Any, tensor_scale: Any) -> list[Any]:
    expression.names["tensor_scale"] = tensor_scale.view("f4")[0]
    result = expression([values])
    if hasattr(result, "scales") and hasattr(result, "elements"):
        result = (result.scales, result.elements, getattr(result, "tensor_scale", None))
    if not isinstance(result, (tuple, list)) or len(result) not in (2, 3):
        sys.exit(
            f"the expression gave a {type(result).__name__}; it must give (scales, elements) "
            "or (scales, elements, tensor_scale)"
        )
    scales, elements, given = (*result, None)[:3]
    if given is None:
        was_taken = mentions(expression.code, "tensor_scale")
        return [scales, elements, tensor_scale] if was_taken else [scales, elements]
    number = np.asarray(given.detach().cpu().float() if is_tensor(given) else given, "f4")
    if number.size != 1:
        sys.exit(f"the tensor scale has {number.size} values; it must be one number")
    return [scales, elements, number]


def read_buffer(calls: BinaryIO) -> Any:
    size, element_size, rank, *shape, _ = BUFFER.unpack(calls.read(BUFFER.size))
    return np.frombuffer(calls.read(size), f"u{element_size}").reshape(shape[:rank])


def write_buffer(replies: BinaryIO, result: Any) -> None:
    array = array_of(result)
    if array.dtype.kind in "OSU" or array.ndim > MOST_AXES:
        sys.exit(f"the expression gave a {type(result).__name__}, which is no array of numbers")
    name = str(result.dtype) if is_tensor(result) else array.dtype.name
    shape = (array.shape + (0,) * MOST_AXES)[:MOST_AXES]
    replies.write(BUFFER.pack(array.nbytes, array.itemsize, array.ndim, *shape, name.encode()))
    replies.write(array.tobytes())


def serve(expression: Expression, signature: str) -> None:
    converter = None if signature == "blocks" else Converter(expression, signature)
    with open(3, "rb") as calls, open(4, "wb") as replies:
        results: list[Any] = []
        while True:
            replies.write(REPLY.pack(len(results), 0))
            for result in results:
                write_buffer(replies, result)
            replies.flush()
            header = calls.read(CALL.size)
            if len(header) < CALL.size:
                return
            call = CALL.unpack(header)
            inputs = [read_buffer(calls) for _ in range(call[1])]
            results = (
                converter.answer(call, inputs) if converter else quantized(expression, *inputs)
            )


if __name__ == "__main__":
    # Overflow and NaN are what a sweep is for.
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    serve(Expression(sys.argv[1:5], sys.argv[6:]), sys.argv[5])
