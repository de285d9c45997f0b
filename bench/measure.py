"""Times one command as a whole process, with its output synced to disk."""

import hashlib
import os
import shutil
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_bytes: int
    digest: str  # Of the output.


def output_files(output: Path) -> list[Path]:
    return sorted(output.glob("part-*")) if output.is_dir() else [output]


def remove(output: Path) -> None:
    if output.is_dir():
        shutil.rmtree(output)
    output.unlink(missing_ok=True)


def digest(output: Path, ignored: bytes = b"") -> str:
    hasher = hashlib.sha1()
    for path in output_files(output):
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                hasher.update(block.translate(None, ignored) if ignored else block)
    return hasher.hexdigest()


def measure(
    command: list[str],
    output: Path,
    piped_from: list[Path],
    digest_of: Callable[[Path], str] = digest,
    syncs: bool = True,
) -> Measurement:
    remove(output)
    os.sync()
    peak_file = output.with_name("peak")
    start = time.perf_counter()
    feeder = subprocess.Popen(["cat", *piped_from], stdout=subprocess.PIPE) if piped_from else None
    # A child of this large process would inherit its peak, so a small one stands between.
    finished = subprocess.run(
        ["/usr/bin/time", "--format=%M", f"--output={peak_file}", *command],
        stdin=feeder.stdout if feeder else subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    if feeder:
        feeder.communicate()
    if finished.returncode != 0:
        raise SystemExit(f"{' '.join(command)} failed:\n{finished.stderr[-2000:]}")
    for path in output_files(output) if syncs else []:
        with path.open("rb") as file:
            os.fsync(file.fileno())
    seconds = time.perf_counter() - start
    result = Measurement(seconds, int(peak_file.read_text()) * 1024, digest_of(output))
    remove(output)
    return result


def measure_brief(script: str, output: Path) -> Measurement:
    """The mean of many runs, since `time` and a shell take about as long to start as it does."""
    runs = 100
    loop = f"for run in {{1..{runs}}}; do {script}; done"
    result = measure(["bash", "-ec", loop], output, [], str, syncs=False)
    return replace(result, seconds=result.seconds / runs)


def best_of(name: str, results: dict[str, list[Measurement]]) -> dict[str, Measurement]:
    """Each tool's fastest run, once all are seen to agree."""
    if len({run.digest for runs in results.values() for run in runs}) > 1:
        raise SystemExit(f"{name}: the outputs differ")
    return {tool: min(runs, key=lambda run: run.seconds) for tool, runs in results.items()}
