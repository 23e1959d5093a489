"""Writes the sample files, and records how Spark reads them.

Run it in this folder, with SPARK_REMOTE naming a real Spark whose JVM is in UTC.
"""

import datetime as dt
import hashlib
import json
import shutil
import tempfile
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
from pyarrow import orc
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
HERE = Path.cwd()

FLAT = """
    if(id % 7 = 0, null, hash(id) > 0) flag, tinyint(id div 9 % 256 - 128) tiny,
    smallint(id * 3 - 900) small, if(id % 50 = 3, hash(id), hash(id) % 20) patched,
    if(id % 300 = 299, id << 40, pmod(hash(id), 9) - 1000L) far, -id * id falling,
    id div 4 * 100000 repeats, if(id % 90 < 5, xxhash64(id), null) huge,
    float(id % 9) / 4 ratio, float(if(id = 8, float('NaN'), id % 3)) single,
    if(id % 5 = 0, null, repeat('é', id % 11)) coded, 'name number ' || id plain,
    binary(repeat('b', id % 3)) bytes, cast(hash(id) % 999 / 10 as decimal(7, 2)) price,
    cast(if(id % 99 = 0, xxhash64(id), id) * 1000000001.5 as decimal(38, 4)) wide,
    date_add(date'0001-01-01', int(id * 1500)) day,
    timestamp_micros((id - 500) * 123456789012500) instant,
    timestamp_ntz'2020-02-29 01:02:03.4' local, make_ym_interval(0, int(id)) months,
    make_dt_interval(0, int(id)) hours
"""
NESTED = """
    if(id % 6 = 0, null, sequence(0, int(id % 4))) list,
    if(id % 5 = 0, null, named_struct('a', nullif(id % 3, 1), 'b', 'x' || id % 2,
        'c', if(id % 4 = 0, null, named_struct('d', id % 2 = 0, 'e', id / 8.0)))) record,
    map('k' || id % 3, array(named_struct('t', timestamp_seconds(id)), null)) entries
"""
MIXED = """
    1.50 d, 300 i, ' 12' s, 0.1f f, timestamp'2020-01-01 01:02:03.5' ts, true b,
    date'2020-01-01' dt, x'0a7e' bin, -2.7d r, '2020-03-04' sd, '2020-03-04 05:06:07.8' st,
    '-7' si, named_struct('x', 1, 'Y', 'y') n, array(named_struct('p', 1)) l
"""


def by_spark(name: str, columns: str, rows: int, **options: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        frame = spark.sql(f"select {columns} from range(0, {rows}, 1, 1)")
        frame.write.mode("overwrite").options(**options).orc(folder)
        shutil.copyfile(next(Path(folder).glob("*.orc")), HERE / f"{name}.orc")
    return name


def by_arrow(name: str, **options: object) -> str:
    rows = range(700)
    table = {
        "n": [None if i % 9 == 0 else i**3 % 1000 + (i % 64 == 1) * 10**12 for i in rows],
        "s": [None if i % 4 == 0 else f"word {i % 13}" for i in rows],
        "d": [Decimal(i - 300) / 8 for i in rows],
        "t": [dt.datetime(1890, 1, 1) + dt.timedelta(i * 99, i, i**2 * (i > 300)) for i in rows],
        "l": [[i] * (i % 3) for i in rows],
    }
    orc.write_table(pa.table(table), HERE / f"{name}.orc", **options)
    return name


def as_char(name: str) -> str:
    """No client writes CHAR, so this changes the kind in an uncompressed footer."""
    path = HERE / f"{name}.orc"
    orc.write_table(pa.table({"c": ["ab  ", None, "é"]}), path)
    string = b"\x08\x07\x20\x00"
    assert path.read_bytes().count(string) == 1
    path.write_bytes(path.read_bytes().replace(string, b"\x08\x11\x20\x04"))
    return name


def answer(name: str, schema: str | None = None, **options: str) -> dict[str, object]:
    reader = spark.read.options(**options)
    frame = (reader.schema(schema) if schema else reader).orc(str(HERE / f"{name}.orc"))
    rows = [row[0] for row in frame.selectExpr("string(struct(*))").collect()]
    return {
        "file": f"{name}.orc",
        "schema": schema,
        "options": options,
        "type": frame.schema.simpleString(),
        "last": rows[-1],
        "sha256": hashlib.sha256("\n".join(rows).encode()).hexdigest(),
    }


SMALL_CHUNKS = {"orc.compress.size": "1000", "orc.buffer.size.enforce": "true"}
answers = [
    answer(by_spark("flat", FLAT, 1100)),
    answer(by_spark("version11", FLAT, 600, compression="zlib", **{"orc.write.format": "0.11"})),
    answer(by_spark("nested", NESTED, 300, compression="none")),
    *(
        answer(by_spark(codec, f"{NESTED}, 'n' || id s", 900, compression=codec, **SMALL_CHUNKS))
        for codec in ("snappy", "lz4", "lzo")
    ),
    answer(by_arrow("arrow", compression="zstd", dictionary_key_size_threshold=1)),
    answer(as_char("char")),
    answer("char", "c string"),
    answer(by_spark("mixed", MIXED, 1)),
    answer("mixed", "d string, i tinyint, s int, f double, ts string, b string, dt timestamp"),
    answer("mixed", "d int, i decimal(3,1), s double, f string, ts date, b int, dt string"),
    answer("mixed", "d decimal(2,0), i timestamp, s binary, f decimal(12,10), ts bigint, r int"),
    answer("mixed", "bin string, r string, sd date, st timestamp, si smallint, f boolean, z date"),
    answer("mixed", "N struct<y string, z int, x double>, l array<struct<q int>>, ts double"),
    answer(by_spark("hive", "1 _col0, named_struct('x', 2, 'y', 3) _col1", 1)),
    answer("hive", "a bigint, b struct<y int, z int>, c string"),
    answer(
        "nested",
        "record array<int>, b struct<b string>, list map<string,array<struct<t date>>>",
        **{"orc.force.positional.evolution": "true"},
    ),
    answer(
        "hive",
        "a int, b struct<y int, z int>",
        **{"orc.force.positional.evolution": "true", "orc.force.positional.evolution.level": "2"},
    ),
]
(HERE / "answers.json").write_text(json.dumps(answers, indent=1, ensure_ascii=False) + "\n")
