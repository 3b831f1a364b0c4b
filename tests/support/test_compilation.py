"""The kernel cache, seen from processes that share one folder as a cluster's nodes do."""

import os
import subprocess
import sys

PROGRAM = """
from bneat.support.compilation import compiled, on_first_compilation

@compiled
def double(x):
    return 2 * x

@compiled
def negate(x):
    return -x

with on_first_compilation(lambda: print("compiling")):
    print(negate(double(21)))
"""


def test_each_processor_type_has_its_own_cache_files_and_compiling_is_announced_once(tmp_path):
    (tmp_path / "kernels.py").write_text(PROGRAM)
    plain = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}

    def run(**environment):
        command = [sys.executable, tmp_path / "kernels.py"]
        output = subprocess.check_output(command, env=plain | environment, text=True)
        return output.split(), {file: file.read_bytes() for file in tmp_path.glob("__pycache__/*.nb?")}

    output, of_host = run()
    assert output == ["compiling", "-42"]
    assert len(of_host) == 4  # an index and machine code for each kernel

    output, of_both = run(NUMBA_CPU_NAME="generic")
    assert output == ["compiling", "-42"]
    assert len(of_both) == 8 and of_host.items() < of_both.items()

    assert run() == (["-42"], of_both)
