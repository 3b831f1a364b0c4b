"""The whole quick study gives the same runs on Slurm, through S3, under kill -9 and after a full disk."""

import os
import random
import shlex
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest
from study_helpers import OWN_METHOD, run_command, snakemake, snakemake_command

from bneat.study.digests import PROJECT
from bneat.study.plan import Study
from bneat.study.records import COST, ORIGIN, RecordStore, load_runs
from bneat.study.running.forecast import measured_steps

pytestmark = pytest.mark.integration
RESULTS = "results/quick"


def outcomes(folder):
    runs = pd.read_csv(folder / RESULTS / "runs.csv", dtype=str)
    return runs.drop(columns=[*COST, *ORIGIN], errors="ignore")


def assert_same_runs(folder):
    pd.testing.assert_frame_equal(outcomes(folder), outcomes(PROJECT))


@pytest.fixture(scope="module", autouse=True)
def local():
    """The checkout's own quick study. After `make quick` there is nothing left to do."""
    snakemake(PROJECT)
    assert len(outcomes(PROJECT)) == len(Study.load(PROJECT / RESULTS).runs())


def test_the_forecast_finds_every_job():
    study = Study.load(PROJECT / RESULTS)
    steps = measured_steps(study).values()
    assert sum(step.rule == "train" for step in steps) == len(study.jobs)
    measured = {step.rule for step in steps if step.is_measured and step.seconds > 0}
    assert measured == {"fetch", "prepare", "compile", "train", "collect", "notebook", "report"}


def test_on_slurm(tmp_path):
    profile = ["--workflow-profile", PROJECT / "workflow" / "profiles" / "slurm"]
    (tmp_path / "mine.py").write_text(OWN_METHOD)
    options = [*profile, "--slurm-init-seconds-before-status-checks", "1"]
    study = snakemake_command(tmp_path, *options)
    own = snakemake_command(
        tmp_path, "compare", *options, config=["datasets=[iris]", "compare=[linear,mine:guess]"]
    )
    command = ["bash", "-c", " && ".join(shlex.join(map(str, each)) for each in (study, own))]
    output = run_command([PROJECT / "scripts" / "with-slurm.sh", *command], timeout=900)
    assert int(output.split()[-2]) > len(Study.load(tmp_path / RESULTS).jobs)  # "Slurm completed N jobs."
    assert (tmp_path / RESULTS / "report.html").exists()
    assert "mine:guess" in (tmp_path / RESULTS / "narrowed" / "iris" / "compare.html").read_text()
    assert_same_runs(tmp_path)


def test_through_s3(tmp_path):
    address = "s3://bneat/some/prefix"
    study = shlex.join(
        map(str, snakemake_command(tmp_path, f"{RESULTS}/runs.csv", config=[f"records={address}"]))
    )
    code = f"from bneat.study.records import load_runs; print('read', len(load_runs({address!r})))"
    read = shlex.join([sys.executable, "-c", code])
    script = f"{study} && {read} && {study} && ! AWS_SECRET_ACCESS_KEY=wrong {study}"
    output = run_command([PROJECT / "scripts" / "with-s3.sh", "bash", "-c", script], timeout=900)
    assert_same_runs(tmp_path)
    assert f"read {len(outcomes(PROJECT))}\n" in output
    assert "Nothing to be done" in output
    assert f"cannot use the record store {address}" in output
    assert not (tmp_path / RESULTS / "records").exists()


def test_after_ten_kills(tmp_path):
    """Each kill comes at a random moment after the next random share of the runs has records."""
    rng, store = random.Random(0), RecordStore(tmp_path / RESULTS / "records")
    total, finished = len(outcomes(PROJECT)), {}
    for threshold in [0, 0, *sorted(rng.sample(range(1, total), 6)), total, total]:
        command = snakemake_command(tmp_path)
        process = subprocess.Popen(
            command, start_new_session=True, stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT
        )
        try:
            started, state = time.time(), tmp_path / RESULTS / "study.json"
            while not (
                state.exists() and state.stat().st_mtime > started and len(store.names()) >= threshold
            ):
                assert process.poll() is None
                time.sleep(0.05)
            time.sleep(rng.uniform(0, 1.5))
            assert process.poll() is None
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        now = {name: store.read(name)["execution_id"] for name in store.names()}  # raises if one is corrupt
        assert now.items() >= finished.items()
        finished = now
    snakemake(tmp_path)
    assert_same_runs(tmp_path)
    assert set(load_runs(store.location)["execution_id"]) == set(finished.values())


def test_on_a_full_disk(tmp_path):
    """The results go to a file system of 400 kB, mounted for this command alone, which then grows."""
    command = shlex.join(
        map(str, snakemake_command(tmp_path, "runs", config=["datasets=[iris]", "methods=[bneat]"]))
    )
    script = f"""
        mkdir results && mount -t tmpfs -o size=400k none results
        ! {command} && cp -r results when-full && mount -o remount,size=50m results &&
        {command} && cp -r results at-last
    """
    output = run_command(["unshare", "--mount", "bash", "-c", script], cwd=tmp_path, timeout=300)
    assert "No space left on device. Finished runs are kept" in output
    assert "Traceback" not in output
    before, after = (load_runs(tmp_path / name / "quick" / "records") for name in ("when-full", "at-last"))
    assert set() < set(before["execution_id"]) < set(after["execution_id"])
    expected = outcomes(PROJECT).query("dataset == 'iris' and method == 'bneat'")
    assert sorted(after["nll"]) == pytest.approx(sorted(expected["nll"].astype(float)))
    assert not list(tmp_path.rglob("*.partial"))
