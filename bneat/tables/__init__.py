"""Reading users' tables: CSV, TSV, Excel and Parquet, as people save them.

examples = read_examples(path, target, task=None, drop=[])  # .x (typed frame), .y, .task, .kinds, .notes
encoder = bneat.model.encoding.Encoder.fit(examples.x.iloc[training_rows])
encoder.transform(examples.x), encoder.input_names          # finite and unscaled
"""

from bneat.tables.examples import Examples, read_examples
from bneat.tables.reading import read_table
from bneat.tables.table import ReadOptions, Table, TableError

__all__ = ["Examples", "ReadOptions", "Table", "TableError", "read_examples", "read_table"]
