"""The checks of functions and of files."""

import os
from collections.abc import Callable, Mapping
from typing import Any, Unpack

from . import _core, _subjects
from ._arrays import Array, Given, HostArray, contiguous
from ._formats import FormatLike, format_held_in
from ._keywords import (
    CheckOptions,
    DiagnoseOptions,
    MatmulOptions,
    Path,
    QuantizerOptions,
    ReplayOptions,
    allowed_cores,
    encode,
)
from ._progress import progress_bar
from ._reports import Diagnosis, Report


def _run(command: Callable[..., Any], *arguments: object, **keywords: Any) -> Any:
    if keywords.get("threads") is None:
        keywords["threads"] = allowed_cores()
    own_corpus = os.path.join(os.path.dirname(__file__), "corpus")
    keywords["corpus"] = os.environ.get("HALFULP_CORPUS") or own_corpus
    with progress_bar(keywords.pop("progress", None)) as on_progress, _subjects.without_warnings():
        return command(*arguments, encode(keywords), on_progress)


def _split(options: Mapping[str, object]) -> tuple[tuple[Any, Any], dict[str, Any]]:
    """`array` and `device`, and the keywords that are for the core."""
    rest = dict(options)
    return (rest.pop("array", None), rest.pop("device", None)), rest


def check(
    f: Callable[..., Array],
    *,
    source: FormatLike,
    to: FormatLike,
    **options: Unpack[CheckOptions],
) -> Report:
    """Checks that `f` converts from `source` to `to` as the keys say.

    `f` takes an array of one axis, and returns one as long, in the dtype of `to` or as its codes.
    A source of up to 32 bits is tried on every input, unless cover="edges".

    With `op`, it takes an array for each operand. For "dot", f(a, b, c) gets a row of `length`
    values in `a` and in `b`, and an element of `c`, for each result.
    """
    calling, keywords = _split(options)
    subject = _subjects.Converter(f, source, to, *calling)
    # Nothing says that the function may be called from several threads.
    if keywords.get("threads") is None:
        keywords["threads"] = 1
    if not subject.library.is_on_host:
        stated = encode({"provenance": keywords.get("provenance", [])}).get("provenance", [])
        keywords["provenance"] = ["origin=device", *stated]
    path = keywords.pop("save", None)
    if path is not None:
        keywords["save"] = bool(os.fspath(path))
    outcome, capture = _run(_core.check, subject, source=source, to=to, **keywords)
    if path is not None:
        with open(path, "wb") as file:
            file.write(capture)
    return Report(outcome)


def check_quantizer(
    g: Callable[[Array], Any], *, source: FormatLike, **options: Unpack[QuantizerOptions]
) -> Report:
    """Checks that `g` quantises rows to `format`, or to `to` with a scale for each `block`.

    `g` takes an array of two axes. It returns (scales, elements), (scales, elements, tensor_scale)
    or what quantize() returns.
    """
    calling, keywords = _split(options)
    subject = _subjects.Quantizer(g, source, *calling)
    return Report(_run(_core.check_quantizer, subject, source=source, **keywords))


def check_arrays(actual: Array, original: Array, /, **keywords: Any) -> Report:
    before, after = Given(original), Given(actual)
    source = format_held_in(before.element, keywords.pop("source", None), "original")
    if not after.element.may_hold_codes:
        format_held_in(after.element, None, "actual")
    inputs, outputs = contiguous(before.codes()), contiguous(after.codes())
    if outputs.shape != inputs.shape:
        raise AssertionError(f"actual has shape {outputs.shape}; expected shape {inputs.shape}")
    if inputs.size == 0:
        raise AssertionError("nothing was checked: the arrays are empty")
    arrays = HostArray(inputs, source.name), HostArray(outputs, after.element.format)
    return Report(_run(_core.check_arrays, *arrays, source=source.name, **keywords))


def _held(array: Array, stated: FormatLike | None, what: str, keyword: str) -> HostArray:
    given = Given(array)
    held = format_held_in(given.element, stated, what, keyword)
    return HostArray(contiguous(given.codes()), held.name)


def check_matmul(
    a: Array, b: Array, result: Array, *, c: Array | None = None, **options: Unpack[MatmulOptions]
) -> Report:
    """Checks that `result` is a @ b + c, with numpy's rules for shapes.

    With `accumulate`, each element must be within the bound for sums in that format, in any order.
    With `unit` or `group`, it must be that matrix unit's, bit for bit. Otherwise it must be exact,
    rounded once. `source` and `to` are needed only for arrays of codes, and for tf32.
    """
    source, to = options.get("source"), options.get("to")
    arrays = (
        _held(a, source, "a", "source"),
        _held(b, source, "b", "source"),
        _held(result, to, "result", "to"),
        None if c is None else _held(c, to, "c", "to"),
    )
    return Report(_run(_core.check_matmul, *arrays, **options))


def replay(*paths: Path, **options: Unpack[ReplayOptions]) -> Report:
    """Checks captures, checkpoints and folders of them, or with no path, halfulp's own corpus.

    A file that cannot be read is an error in the report, which then has not passed.
    """
    listed = [os.fspath(path) for path in paths]
    return Report(_run(_core.replay, paths=listed, **options))


def diagnose(subject: Callable[..., Any] | Path, **options: Unpack[DiagnoseOptions]) -> Diagnosis:
    """Names the rules and faults behind a converter, a quantiser, a capture or a checkpoint.

    A function is a quantiser if the keywords name a block format or a `block`.
    """
    if not callable(subject):
        return Diagnosis(_run(_core.diagnose, None, path=os.fspath(subject), **options))
    calling, keywords = _split(options)
    source = keywords.get("source")
    if source is None:
        raise TypeError("diagnose() needs source= to call a function")
    if _core.names_quantizer(encode(keywords)):
        quantizer = _subjects.Quantizer(subject, source, *calling)
        return Diagnosis(_run(_core.diagnose_quantizer, quantizer, **keywords))
    # The search chooses its own inputs, but a check's keywords may be passed on as they are.
    for name in ("cover", "noise_seed"):
        keywords.pop(name, None)
    converter = _subjects.Converter(
        subject, source, keywords.get("to"), *calling, keywords.get("output_bits")
    )
    return Diagnosis(_run(_core.diagnose, converter, **keywords))
