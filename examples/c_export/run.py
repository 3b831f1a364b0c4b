"""Fit the Titanic's table, export it as C, compile main.c with it, and run that:

python examples/c_export/run.py
"""

import subprocess
import tempfile
from pathlib import Path

import pandas as pd

from bneat import BayesianNEATClassifier

HERE = Path(__file__).parent

table = pd.read_csv(HERE.parents[1] / "data/mirror/titanic.csv", na_values="?")
labels = table["survived"].map({0: "died", 1: "survived"})
model = BayesianNEATClassifier(max_elements=20, n_generations=3, random_state=0)
model.fit(table[["pclass", "sex", "age", "fare"]], labels)

passenger = pd.DataFrame({"pclass": [2], "sex": ["female"], "age": [None], "fare": [13]})
print(f"In Python: survived with probability {model.predict_proba(passenger)[0, 1]:.4f}", flush=True)

with tempfile.TemporaryDirectory() as folder:
    print(model.export(Path(folder, "titanic.h")), flush=True)
    program = Path(folder, "titanic")
    subprocess.run(
        ["gcc", "-std=c99", "-O2", "-I", folder, HERE / "main.c", "-o", program, "-lm"], check=True
    )
    subprocess.run([program], check=True)
