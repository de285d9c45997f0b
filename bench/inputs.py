"""The benchmark's inputs. Each is a folder made from a seed, and `scale` shrinks or grows it."""

import gzip
import os
import shutil
import subprocess
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import polars as pl
from numpy.random import Generator
from numpy.typing import NDArray

Maker = Callable[[Path, Generator, float], None]
MAKERS: dict[str, Maker] = {}
CHUNK = 2_000_000
STAFF = 5_000_000
LETTERS = "etaoinshrdlcumwfgypbvkjxqz"


def maker(function: Maker) -> Maker:
    MAKERS[function.__name__] = function
    return function


def ensure(name: str, root: Path, seed: int, scale: float) -> Path:
    """Returns the input's folder, and makes it if it is not there."""
    folder = root / f"{name}-seed{seed}-x{scale:g}"
    if not folder.exists():
        partial = folder.with_name(folder.name + ".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        MAKERS[name](partial, np.random.default_rng([seed, zlib.crc32(name.encode())]), scale)
        partial.rename(folder)
    return folder


def chunks(count: float, size: int = CHUNK) -> Iterator[int]:
    total = max(int(count), 1)
    for start in range(0, total, size):
        yield min(size, total - start)


def append_lines(path: Path, lines: pl.Series) -> None:
    with path.open("ab") as file:
        lines.to_frame().write_csv(file, include_header=False, quote_style="never")


def zipf(rng: Generator, distinct: int, count: int) -> NDArray[np.int64]:
    """Ranks from zero, each with a chance close to 1 / (rank + 1)."""
    ranks = 0.5 * (2 * distinct + 1) ** rng.random(count) - 0.5
    return np.minimum(ranks.astype(np.int64), distinct - 1)


def vocabulary(rng: Generator, size: int, alphabet: str = LETTERS, stretch: float = 1) -> pl.Series:
    """Distinct words, the commoner of them shorter, as in a real language."""
    candidates = 2 * size
    typical = stretch * (2.6 + 0.45 * np.log(np.arange(candidates) + 1))
    lengths = np.clip(rng.normal(typical, typical / 3).round(), 1, 24).astype(np.int64)
    weights = 1 / np.arange(3, len(alphabet) + 3)
    text = "".join(rng.choice(list(alphabet), lengths.sum(), p=weights / weights.sum()))
    ends = lengths.cumsum()
    words = pl.Series([text[end - n : end] for end, n in zip(ends, lengths, strict=True)])
    return words.unique(maintain_order=True).head(size)


def sentences(rng: Generator, words: pl.Series, count: int, mean_words: int = 12) -> pl.Series:
    lengths = rng.integers(mean_words // 2, mean_words * 3 // 2 + 1, count)
    frame = pl.DataFrame(
        {
            "line": np.repeat(np.arange(count), lengths),
            "word": words.gather(zipf(rng, len(words), int(lengths.sum()))),
        }
    )
    return frame.group_by("line", maintain_order=True).agg("word")["word"].list.join(" ")


def digits(values: NDArray[np.int64], width: int) -> pl.Series:
    return pl.Series(values).cast(pl.String).str.zfill(width)


def ncdc_records(rng: Generator, year: int, count: int) -> pl.Series:
    temperatures = rng.normal(110, 120, count).astype(np.int64)
    temperatures[rng.random(count) < 0.02] = 9999
    extra = rng.integers(0, 129, count)
    remarks = "ADDAA101000091AY121999GF108991081061004501999999MD1210061+9999MW1021REMSYN017" * 2
    return pl.select(
        pl.concat_str(
            digits(extra, 4),
            digits(rng.integers(0, 10**6, count), 6),
            pl.lit(f"99999{year}"),
            digits(rng.integers(10**6, 12 * 10**6, count), 8),
            pl.lit("4+64333+023450FM-12+000599999V0202701N015919999999N0000001N9"),
            pl.Series(["+", "-"]).gather((temperatures < 0).astype(np.int64)),
            digits(np.abs(temperatures), 4),
            pl.Series(list("1111111111111111145902")).gather(rng.integers(0, 22, count)),
            pl.lit("+99999102001"),
            pl.Series([remarks[:n] for n in range(129)]).gather(extra),
        )
    ).to_series()


def urls(ids: NDArray[np.int64]) -> pl.Series:
    scrambled = ids * 2654435761 % 10**8  # One to one, since the factor is odd and not a five.
    return pl.select(
        pl.concat_str(
            pl.lit("https://ex.org/"),
            pl.Series(["a/", "doc/", "news/", "item/", "user/", "wiki/", "shop/"]).gather(ids % 7),
            pl.Series(scrambled),
        )
    ).to_series()


def write_repeating_urls(folder: Path, rng: Generator, count: int) -> None:
    distinct = max(count * 6 // 10, 1)
    ids = np.concatenate([np.arange(distinct), rng.integers(0, distinct, count - distinct)])
    rng.shuffle(ids)
    for start in range(0, count, CHUNK):
        append_lines(folder / "lines.txt", urls(ids[start : start + CHUNK]))


def write_integers(folder: Path, rng: Generator, count: float, bits: int) -> None:
    for size in chunks(count):
        numbers = rng.integers(-(2 ** (bits - 1)), 2 ** (bits - 1), size)
        append_lines(folder / "numbers.txt", pl.Series(numbers))


def write_text(path: Path, rng: Generator, words: pl.Series, lines: float) -> None:
    for size in chunks(lines, CHUNK // 4):
        append_lines(path, sentences(rng, words, size))


@maker
def ncdc(folder: Path, rng: Generator, scale: float) -> None:
    for year in range(1901, 1940):
        append_lines(folder / f"{year}.txt", ncdc_records(rng, year, int(172_000 * scale) + 1))


@maker
def zipf_text(folder: Path, rng: Generator, scale: float) -> None:
    write_text(folder / "text.txt", rng, vocabulary(rng, 2_000_000), 11_900_000 * scale)


@maker
def repeating_lines(folder: Path, rng: Generator, scale: float) -> None:
    write_repeating_urls(folder, rng, int(20_000_000 * scale))


@maker
def int32(folder: Path, rng: Generator, scale: float) -> None:
    write_integers(folder, rng, 50_000_000 * scale, 32)


@maker
def documents(folder: Path, rng: Generator, scale: float) -> None:
    words = vocabulary(rng, 1_000_000)
    first = 0
    for size in chunks(450_000 * scale, 50_000):
        ids = pl.Series(np.arange(first, first + size)).cast(pl.String)
        append_lines(folder / "documents.txt", ids + "\t" + sentences(rng, words, size, 100))
        first += size


@maker
def json_lines(folder: Path, rng: Generator, scale: float) -> None:
    words = vocabulary(rng, 50_000)
    for size in chunks(4_000_000 * scale, CHUNK // 4):
        frame = pl.DataFrame(
            {
                "id": rng.integers(0, 10**12, size),
                "login": words.gather(zipf(rng, len(words), size)),
                "followers": rng.integers(0, 5000, size),
                "type": words.gather(zipf(rng, 500, size)),
                "score": rng.random(size).round(4),
                "public": rng.random(size) < 0.8,
                "text": sentences(rng, words, size),
            }
        ).select(
            "id", pl.struct("login", "followers").alias("user"), "type", "score", "public", "text"
        )
        with (folder / "events.jsonl").open("ab") as file:
            frame.write_ndjson(file)


@maker
def distinct_words(folder: Path, rng: Generator, scale: float) -> None:
    ids = pl.Series(rng.permutation(int(2_000_000 * scale + 1) * 10) * 2654435761 % 10**10)
    words = ("w" + ids.cast(pl.String)).reshape((-1, 10))
    append_lines(folder / "text.txt", words.arr.join(" "))


@maker
def hot_key(folder: Path, rng: Generator, scale: float) -> None:
    for size in chunks(20_000_000 * scale):
        ids = np.where(rng.random(size) < 0.9, 12345, rng.integers(0, 10**7, size))
        append_lines(folder / "lines.txt", urls(ids))


@maker
def long_keys(folder: Path, rng: Generator, scale: float) -> None:
    stems = pl.Series(["".join(rng.choice(list(LETTERS), 190)) for _ in range(1000)])
    for size in chunks(3_000_000 * scale, CHUNK // 4):
        ids = rng.integers(0, int(2_000_000 * scale) + 1, size)
        append_lines(
            folder / "lines.txt", stems.gather(ids % 1000) + digits(ids * 7919 % 10**10, 10)
        )


@maker
def ascending(folder: Path, rng: Generator, scale: float) -> None:
    numbers = np.sort(rng.integers(-(2**31), 2**31, int(30_000_000 * scale)))
    append_lines(folder / "numbers.txt", pl.Series(numbers))


@maker
def descending(folder: Path, rng: Generator, scale: float) -> None:
    numbers = np.sort(rng.integers(-(2**31), 2**31, int(30_000_000 * scale)))
    append_lines(folder / "numbers.txt", pl.Series(numbers).reverse())


@maker
def ascending_lines(folder: Path, rng: Generator, scale: float) -> None:
    append_lines(folder / "lines.txt", urls(rng.integers(0, 10**8, int(15_000_000 * scale))).sort())


@maker
def int64(folder: Path, rng: Generator, scale: float) -> None:
    write_integers(folder, rng, 25_000_000 * scale, 64)


@maker
def floats(folder: Path, rng: Generator, scale: float) -> None:
    for size in chunks(25_000_000 * scale):
        # No whole numbers and no exponents, which each tool spells in its own way.
        numbers = (1 + 1000 * rng.exponential(size=size)) * rng.choice([-1, 1], size)
        append_lines(folder / "numbers.txt", pl.Series(numbers))


@maker
def chinese_text(folder: Path, rng: Generator, scale: float) -> None:
    characters = "".join(chr(code) for code in rng.permutation(np.arange(0x4E00, 0x9FA6))[:3500])
    write_text(folder / "text.txt", rng, vocabulary(rng, 500_000, characters, 0.4), 5e6 * scale)


@maker
def small_gzips(folder: Path, rng: Generator, scale: float) -> None:
    stations = max(int(500 * scale), 1)
    for year in range(1901, 1941):
        (folder / str(year)).mkdir()
        records = ncdc_records(rng, year, stations * 150)
        for station in range(stations):
            text = "\n".join(records.slice(station * 150, 150)) + "\n"
            (folder / f"{year}/{station}.gz").write_bytes(gzip.compress(text.encode(), 6))


@maker
def large_gzip(folder: Path, rng: Generator, scale: float) -> None:
    plain = folder / "text.txt"
    write_text(plain, rng, vocabulary(rng, 1_000_000), 5_000_000 * scale)
    with plain.open("rb") as source, gzip.open(folder / "text.txt.gz", "wb", 4) as target:
        shutil.copyfileobj(source, target)
    plain.unlink()


@maker
def bzip2_text(folder: Path, rng: Generator, scale: float) -> None:
    plain = folder / "text.txt"
    write_text(plain, rng, vocabulary(rng, 100_000), 400_000 * scale)
    subprocess.run(["bzip2", plain], check=True)


@maker
def many_lines(folder: Path, rng: Generator, scale: float) -> None:
    write_repeating_urls(folder, rng, int(88_000_000 * scale))


@maker
def many_integers(folder: Path, rng: Generator, scale: float) -> None:
    write_integers(folder, rng, 228_000_000 * scale, 32)


@maker
def short_text(folder: Path, rng: Generator, scale: float) -> None:
    zipf_text(folder, rng, scale / 5)


@maker
def many_files(folder: Path, _rng: Generator, scale: float) -> None:
    for number in range(int(100_000 * scale)):
        (folder / f"file-{number}").touch()


@maker
def small_files(folder: Path, rng: Generator, scale: float) -> None:
    for number in range(int(5_000 * scale)):
        (folder / f"file-{number}").write_bytes(rng.bytes(int(rng.integers(100, 20_000))))


@maker
def one_file(folder: Path, rng: Generator, scale: float) -> None:
    with (folder / "data").open("wb") as file:
        for size in chunks(2e9 * scale):
            file.write(rng.bytes(size))


@maker
def teragen(folder: Path, _rng: Generator, scale: float) -> None:
    folder.rmdir()
    program = [os.environ["TUSK"], "hadoop", "jar", "hadoop-examples.jar", "teragen"]
    subprocess.run(
        [*program, "-fs", "local", str(int(1e7 * scale)), folder], check=True, capture_output=True
    )


@maker
def staff(folder: Path, rng: Generator, scale: float) -> None:
    count = int(STAFF * scale)
    names, jobs = vocabulary(rng, 200_000), vocabulary(rng, 30)
    columns = {
        "empno": rng.permutation(count),
        "ename": names.gather(rng.integers(0, len(names), count)),
        "job": jobs.gather(rng.integers(0, len(jobs), count)),
        "mgr": rng.integers(0, count, count),
        "hiredate": pl.Series(rng.integers(0, 20_000, count)).cast(pl.Date),
        "salary": rng.integers(800, 20_000, count) + 0.25,
        "comm": rng.integers(0, 2_000, count),
        "deptno": rng.integers(1, 500, count) * 10,
    }
    pl.DataFrame(columns).write_csv(folder / "emp.csv", include_header=False)


ORDERS = 1_500_000


def write_order_lines(folder: Path, rng: Generator, scale: float, name: str) -> None:
    """Shaped like TPC-H's lineitem: 16 columns, by order, of 200,000 parts."""
    orders = int(ORDERS * scale)
    keys = np.repeat(np.arange(orders) * 4 + 1, rng.integers(1, 8, orders))
    count = len(keys)

    def one_of(*texts: str) -> pl.Series:
        return pl.Series(texts).gather(rng.integers(0, len(texts), count))

    def money(most: int) -> pl.Series:
        return (pl.Series(rng.integers(0, most, count)).cast(pl.Decimal(15, 2)) / 100).round(2)

    frame = pl.DataFrame(
        [
            *(keys, *(rng.integers(1, most + 1, count) for most in (200_000, 10_000, 7, 50))),
            *(money(most) for most in (10_500_000, 11, 9)),
            *(one_of(*"ANR"), one_of(*"OF")),
            *(pl.Series(rng.integers(8_000, 10_500, count)).cast(pl.Date) for _ in range(3)),
            one_of("DELIVER IN PERSON", "TAKE BACK RETURN", "COLLECT COD", "NONE"),
            one_of("TRUCK", "MAIL", "REG AIR", "SHIP", "RAIL"),
            one_of(
                *(f"{a}, {b}" for a in sentences(rng, vocabulary(rng, 300), 900, 4) for b in "xy")
            ),
        ],
        orient="col",
        schema=[f"c{n}" for n in range(16)],
    )
    if name.endswith(".csv"):
        frame.write_csv(folder / name, include_header=False, quote_style="always")
    else:
        write_table(folder / name, frame)


def write_table(path: Path, frame: pl.DataFrame) -> None:
    frame.write_csv(path, include_header=False, separator="|", line_terminator="|\n")


@maker
def order_lines(folder: Path, rng: Generator, scale: float) -> None:
    write_order_lines(folder, rng, scale, "lines.tbl")


@maker
def quoted_order_lines(folder: Path, rng: Generator, scale: float) -> None:
    write_order_lines(folder, rng, scale, "lines.csv")


def write_keyed(folder: Path, rng: Generator, keys: NDArray[np.int64], words: int = 12) -> None:
    texts = sentences(rng, vocabulary(rng, 1000), 10_000, words)
    columns = {
        "key": keys,
        "number": rng.integers(1, 150_000, len(keys)),
        "text": texts.gather(rng.integers(0, len(texts), len(keys))),
    }
    write_table(folder / "rows.tbl", pl.DataFrame(columns))


@maker
def orders(folder: Path, rng: Generator, scale: float) -> None:
    write_keyed(folder, rng, np.arange(int(ORDERS * scale)) * 4 + 1, 18)


@maker
def parts(folder: Path, rng: Generator, _scale: float) -> None:
    write_keyed(folder, rng, np.arange(200_000) + 1)


@maker
def unique_keys(folder: Path, rng: Generator, scale: float) -> None:
    write_keyed(folder, rng, rng.permutation(int(6_000_000 * scale)))


@maker
def repeated_keys(folder: Path, rng: Generator, scale: float) -> None:
    write_keyed(folder, rng, rng.integers(0, int(100_000 * scale), int(1_000_000 * scale)))


@maker
def skewed_keys(folder: Path, rng: Generator, scale: float) -> None:
    count = int(6_000_000 * scale)
    write_keyed(folder, rng, rng.integers(0, 2, count) * rng.integers(0, 200_000, count) + 1)


@maker
def many_keys(folder: Path, rng: Generator, scale: float) -> None:
    write_keyed(folder, rng, rng.permutation(int(27_000_000 * scale)))


@maker
def wide_rows(folder: Path, rng: Generator, scale: float) -> None:
    numbers = rng.integers(0, 10_000, (int(1_500_000 * scale), 100))
    write_table(folder / "rows.tbl", pl.DataFrame(numbers))


@maker
def tiny(folder: Path, rng: Generator, _scale: float) -> None:
    write_text(folder / "text.txt", rng, vocabulary(rng, 100), 10)
