"""Assertions for pytest and unittest. A failure shows a witness, its cause and how to repeat it."""

import textwrap
from collections.abc import Callable, Mapping
from typing import Any, NoReturn, Unpack

from . import _checks, _core
from ._arrays import NUMPY, Array, Given, library_named
from ._formats import FormatLike, format_held_in, format_of
from ._keywords import (
    FORMAT_KEYWORDS,
    ArraysOptions,
    CheckOptions,
    DiagnoseOptions,
    Keys,
    MatmulOptions,
    QuantizerOptions,
)
from ._reports import Diagnosis, Report

__all__ = ["assert_converts", "assert_matmul", "assert_quantizes", "assert_rounded"]

# pytest leaves this module's frames out of its tracebacks, and so does unittest.
__tracebackhide__ = True
__unittest = True

_WIDEST_QUICK_INPUT = 2
"""In bytes."""


def assert_converts(
    f: Callable[..., Array], *, source: FormatLike, to: FormatLike, **options: Unpack[CheckOptions]
) -> None:
    """As check(), but over 16 bits of input get only their edges, unless cover="all"."""
    held, op = format_of(source), options.get("op") or "convert"
    if held.size * _core.operand_count(op) > _WIDEST_QUICK_INPUT and not options.get("complete"):
        options.setdefault("cover", "edges")
    report = _checks.check(f, source=source, to=to, **options)
    if report.passed:
        return
    keywords: dict[str, Any] = {"source": source, "to": to, **options}
    witness = report._outcome.smallest_witness()
    lines = [_call("halfulp.check", _name_of(f), keywords)]
    is_wired = options.get("lanes") or options.get("supply_random")
    if witness and witness[1] and not is_wired and op.lower() != "dot":
        library = library_named(options.get("array") or "numpy", options.get("device"))
        operands = ", ".join(library.literal(bits, held) for bits in witness[1].split())
        lines.insert(0, f"{_name_of(f)}({operands})")
    cause = None
    if report.summary["mismatch"] > 0:
        wanted = {
            name: keywords[name] for name in keywords.keys() & DiagnoseOptions.__annotations__
        }
        cause = _checks.diagnose(f, **wanted)
    _fail(report, cause, lines)


def assert_quantizes(
    g: Callable[[Array], Any], *, source: FormatLike, **options: Unpack[QuantizerOptions]
) -> None:
    """As check_quantizer()."""
    report = _checks.check_quantizer(g, source=source, **options)
    if not report.passed:
        line = _call("halfulp.check_quantizer", _name_of(g), {"source": source, **options})
        _fail(report, _cause_in_tensors(report), [line])


def assert_rounded(
    actual: Array,
    original: Array,
    to: FormatLike | None = None,
    *,
    source: FormatLike | None = None,
    **options: Unpack[ArraysOptions],
) -> None:
    """Asserts that each value of `actual` is that of `original`, rounded once to `to`.

    `actual` may hold those values in a wider type, or as codes. `to` is by default its own format.
    """
    report = _checks.check_arrays(actual, original, source=source, to=to, **options)
    if report.passed:
        return
    witness = report._outcome.smallest_witness()
    lines = []
    if witness and witness[1]:
        held = format_held_in(Given(original).element, source, "original")
        keys = {name: value for name, value in options.items() if name in Keys.__annotations__}
        keywords = {"to": to or Given(actual).element.format, "source": held.name, **keys}
        lines.append(_call("halfulp.convert", NUMPY.literal(witness[1], held), keywords))
    _fail(report, _cause_in_tensors(report), lines)


def assert_matmul(
    a: Array, b: Array, result: Array, *, c: Array | None = None, **options: Unpack[MatmulOptions]
) -> None:
    """As check_matmul()."""
    report = _checks.check_matmul(a, b, result, c=c, **options)
    if not report.passed:
        raise AssertionError(str(report))


def _cause_in_tensors(report: Report) -> Diagnosis | None:
    has_mismatches = report.summary["mismatch"] > 0
    return Diagnosis(report._outcome.diagnosis_of_tensors()) if has_mismatches else None


def _name_of(function: object) -> str:
    name = getattr(function, "__name__", "")
    return name if name.isidentifier() else "f"


def _call(function: str, argument: str, keywords: Mapping[str, object]) -> str:
    def literal(name: str, value: object) -> str:
        if name in FORMAT_KEYWORDS and not isinstance(value, str):
            value = format_of(value).name
        is_plain = isinstance(value, int | float | list | tuple | dict)
        return repr(value) if is_plain else '"' + repr(str(value))[1:-1].replace('"', '\\"') + '"'

    given = [
        f"{name}={literal(name, value)}" for name, value in keywords.items() if value is not None
    ]
    return f"{function}({', '.join([argument, *given])})"


def _fail(report: Report, cause: Diagnosis | None, lines: list[str]) -> NoReturn:
    witness = report._outcome.smallest_witness()
    # Without a wrong value, the report is short, and only it says what failed.
    parts = {
        "Smallest witness": witness[0] if witness else "",
        "Report": "" if witness and cause is not None else str(report),
        "Diagnosis": "" if cause is None else str(cause),
        "To repeat it": "\n".join(lines),
    }
    sections = [f"{title}:\n{textwrap.indent(text, '  ')}" for title, text in parts.items() if text]
    raise AssertionError("\n".join([report._outcome.verdict(), *sections]))
