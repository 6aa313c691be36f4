import json
import os
import signal
import subprocess
import sys
import threading
import time

import halfulp
import numpy as np
import pytest

HEADER = "# from: f32\n# to: f16\ninput,output\n"


@pytest.fixture
def wrong_capture(tmp_path):
    path = tmp_path / "wrong.csv"
    path.write_text(HEADER + "3f800000,3c00\n3f801800,3c00\n")
    return path


def test_the_corpus_replays():
    report = halfulp.replay()
    assert report.passed and report.summary["match"] > 100_000


def test_documents_are_those_of_verify(verify, wrong_capture):
    report = halfulp.replay(wrong_capture, strict=True, overflow="satfinite")
    flags = (wrong_capture, "--json", "--overflow", "satfinite")
    assert report.to_dict() == json.loads(verify("replay", *flags, "--strict").stdout)
    assert (report.summary["match"], report.summary["mismatch"]) == (1, 1)
    assert f'halfulp.diagnose("{wrong_capture}", overflow="satfinite")' in str(report)
    diagnosis = halfulp.diagnose(wrong_capture, overflow="satfinite")
    assert diagnosis.to_dict() == json.loads(verify("diagnose", *flags).stdout)


def test_keywords_take_paths_and_lists(wrong_capture):
    folder = wrong_capture.parent
    (folder / "right.csv").write_text(HEADER + "3f800000,3c00\n")
    assert not halfulp.replay(folder)
    assert halfulp.replay(folder, round="rtz", complete=True)
    assert halfulp.replay(folder, ignore="wrong*")
    assert halfulp.replay(os.fsencode(folder), ignore=["*.log", "wrong*"])


def test_tensor_files(verify, tmp_path):
    x = np.linspace(-9, 9, 100, dtype=np.float32)
    y = x.astype(np.float16)
    y[7] = 0
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "y.npy", y)
    report = halfulp.replay(tmp_path / "y.npy", inputs=tmp_path / "x.npy")
    assert (report.summary["match"], report.summary["mismatch"]) == (99, 1)
    printed = verify(tmp_path / "y.npy", "--inputs", tmp_path / "x.npy", "--json").stdout
    assert report.to_dict() == json.loads(printed)


def test_what_cannot_be_read_does_not_pass(tmp_path):
    report = halfulp.replay(tmp_path / os.fsdecode(b"missing\xff.csv"))
    assert not report and report.to_dict()["result"] == "error"
    assert "cannot open it" in str(report)


def test_verify_runs_python_subjects_in_this_interpreter(verify):
    expression = f"x.astype('f4') * (sys.prefix == {sys.prefix!r})"
    environment = {name: value for name, value in os.environ.items() if name != "PYTHON"}
    flags = ("--from", "i8", "--to", "f32", "--import", "sys", "--python", expression)
    assert verify("sweep", *flags, env=environment).returncode == 0


def test_ctrl_c_ends_a_replay_while_other_threads_run(tmp_path):
    """The capture has no end, and its writer is a thread that needs the GIL."""
    pipe = tmp_path / "endless.csv"
    os.mkfifo(pipe)
    has_given_up = threading.Event()

    def write():
        with open(pipe, "w") as file:
            try:
                file.write(HEADER)
                for count in range(2000):
                    file.write("3f800000,3c00\n" * 10_000)
                    if count == 5:
                        signal.raise_signal(signal.SIGINT)
                    time.sleep(0.005)
            except BrokenPipeError:
                has_given_up.set()
                os.dup2(os.open(os.devnull, os.O_WRONLY), file.fileno())

    writer = threading.Thread(target=write)
    writer.start()
    with pytest.raises(KeyboardInterrupt):
        halfulp.replay(pipe)
    writer.join()
    assert has_given_up.is_set()


def test_only_numpy_is_needed():
    program = """
import sys
sys.modules["ml_dtypes"] = None
import halfulp, numpy as np
y = halfulp.convert(np.float32([1]), to="bf16")
assert (y.dtype, y.tolist()) == (np.uint16, [0x3f80])
assert halfulp.check(lambda x: x.astype(np.uint16) << 8, source="f8e5m2", to="f16")
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)
