"""DuckDB, set up for speed."""

import duckdb
import pyarrow as pa

from tests.benchmarks.machine import CORES

SMALLEST_ROW_GROUP, USUAL_ROW_GROUP = 2048, 122_880


def duckdb_with(table, columns):
    """A database in memory that holds `columns` as a native table."""
    source = pa.table(columns)
    # A row group is the unit of parallel work, so a short table needs small ones.
    short = len(source) < 4 * CORES * USUAL_ROW_GROUP
    group = SMALLEST_ROW_GROUP if short else USUAL_ROW_GROUP
    database = duckdb.connect(config={"threads": CORES})
    database.execute(f"ATTACH ':memory:' AS input (ROW_GROUP_SIZE {group})")
    database.from_arrow(source).create(f"input.{table}")
    database.execute("SET search_path = 'memory.main,input.main'")
    database.execute("SET preserve_insertion_order = false")
    database.execute("SET enable_progress_bar = false")
    return database
