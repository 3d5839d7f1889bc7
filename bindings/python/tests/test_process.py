"""Threads, forks, signals and the command."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import normalsmith

COMMAND = [sys.executable, "-m", "normalsmith"]
TIMEOUT_SECONDS = 120
requires_posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and POSIX signals")


def run_script(source):
    subprocess.run([sys.executable, "-c", source], check=True, timeout=TIMEOUT_SECONDS)


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def test_threads_share_a_generator(heights):
    generator = normalsmith.Generator(threads=2)
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda strength: generator.encode(heights, strength=strength), range(70)))
    assert results == [normalsmith.encode(heights, strength=strength) for strength in range(70)]


def test_generate_releases_gil(heights):
    image, out, observed = np.tile(heights, (8, 8)), np.zeros((320, 384, 3), np.uint8), []
    normalsmith.generate(heights)
    previous_interval = sys.getswitchinterval()
    # The main thread then runs again only when the worker releases the GIL itself.
    sys.setswitchinterval(TIMEOUT_SECONDS)
    try:
        worker = threading.Thread(target=lambda: observed.append(normalsmith.generate(image, blur=9, out=out)))
        worker.start()
        observed.append(None)
        worker.join()
    finally:
        sys.setswitchinterval(previous_interval)
    assert observed[0] is None
    assert out.any()


@requires_posix
@pytest.mark.usefixtures("heights")
def test_forked_child_does_not_wait_for_parent_threads():
    run_script("""
import multiprocessing, numpy, normalsmith
heights = numpy.random.default_rng(0).integers(0, 255, (300, 400), numpy.uint8)
generators = [normalsmith, normalsmith.Generator(threads=2)]
def run_job(index):
    normalsmith.convert("wall.png", f"wall{index}.png")
    return generators[index].encode(heights)
expected = [run_job(0), run_job(1)]
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map(run_job, [0, 1]) == expected
    assert pool.map(normalsmith.encode, [heights]) == expected[:1]
""")


@requires_posix
@pytest.mark.usefixtures("heights")
def test_gpu_equals_cpu_and_is_refused_after_fork():
    if "NORMALSMITH_REQUIRE_GPU" not in os.environ:
        pytest.skip("NORMALSMITH_REQUIRE_GPU is not set")
    run_script("""
import multiprocessing, normalsmith, pytest
files = normalsmith.encode("wall.png", backend="gpu")
assert files.report["backend"] == "gpu" and files == normalsmith.encode("wall.png", backend="cpu")
with multiprocessing.get_context("fork").Pool(1) as pool, pytest.raises(RuntimeError, match="spawn"):
    pool.apply(normalsmith.encode, ["wall.png"], {"backend": "gpu"})
""")


@requires_posix
@pytest.mark.usefixtures("heights")
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-m", "normalsmith", "art", "-o", "out/", "--size", "512"], b""),
        (["-c", "import normalsmith; normalsmith.convert('art', 'out/', size=512)"], b"KeyboardInterrupt"),
    ],
)
def test_interrupt_stops_batch_and_leaves_whole_files(arguments, message):
    os.mkdir("art")
    for index in range(1000):
        shutil.copy("wall.png", f"art/{index}.png")
    # A shell starts a background job with SIGINT ignored, which its children inherit.
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen([sys.executable, *arguments], stderr=subprocess.PIPE) as process:
        signal.signal(signal.SIGINT, previous_handler)
        wait_until(lambda: any(Path("out").glob("*_normal.png")))
        process.send_signal(signal.SIGINT)
        assert message in process.communicate(timeout=TIMEOUT_SECONDS)[1]
    assert process.returncode == -signal.SIGINT
    outputs = list(Path("out").iterdir())
    assert len(outputs) < 1000
    assert len({path.read_bytes() for path in outputs}) == 1


@pytest.mark.usefixtures("heights")
@pytest.mark.parametrize(
    "arguments",
    [["--help"], ["--version"], [], ["--blur", "x"], ["absent\udcff.png"], ["-", "-o", "-"], ["completions", "bash"]],
)
def test_command_equals_program(program, arguments):
    content = Path("wall.png").read_bytes()
    actual, expected = (
        subprocess.run([*command, *arguments], input=content, capture_output=True, check=False)
        for command in (COMMAND, [program])
    )
    assert (actual.returncode, actual.stdout, actual.stderr) == (expected.returncode, expected.stdout, expected.stderr)


@requires_posix
@pytest.mark.usefixtures("heights")
def test_command_survives_closed_stdout():
    reader, writer = os.pipe()
    os.close(reader)
    subprocess.run([*COMMAND, "wall.png", "--json"], stdout=writer, check=True)
    os.close(writer)
    subprocess.run(["sh", "-c", '"$@" >&-', "sh", *COMMAND, "wall.png", "--json", "-o", "closed.png"], check=True)
    assert Path("closed.png").read_bytes() == Path("wall_normal.png").read_bytes()


def test_command_does_not_import_numpy():
    run_script("import sys, normalsmith.__main__; assert 'numpy' not in sys.modules")
