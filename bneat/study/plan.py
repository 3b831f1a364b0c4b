"""A study: its runs, the jobs that make them, and where everything goes."""

import json
import os
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from bneat.study import comparison
from bneat.study.comparison import COMPARE
from bneat.study.data.arrays import Dataset
from bneat.study.data.suite import SUITE
from bneat.study.digests import code_digest, digest, imported_by, outside_digest
from bneat.study.grid import TARGETS, Run, run_settings, wanted_runs, whole_of
from bneat.study.methods import METHODS, is_custom, module_of
from bneat.study.publication.published import PublishedRuns
from bneat.study.records import Record, RecordError, RecordStore
from bneat.study.revisions import TABLE_ENCODING, declared, revision
from bneat.study.running.provenance import code_version
from bneat.support.files import write_atomically

STUDY_FILE = "study.json"
LONGEST_FOLDER_NAME = 60


class Job(NamedTuple):
    """Runs of one method, and their parts, in one process. Its name follows their settings and revisions."""

    name: str
    runs: tuple[Run, ...]

    @property
    def datasets(self) -> list[str]:
        return sorted({run.dataset for run in self.runs})


@cache
def _compiles(module: str) -> bool:
    return "numba" in imported_by(module)


@dataclass
class Study:
    """A study's runs, jobs and records. `Study.load` opens one from its results folder.

    Parameters
    ----------
    config : dict
        A checked one, from `bneat.study.config.load_config`.
    root : path
        Holds data/ and results/.
    correlation_id, code_version : str
        Of this call, for the records that it makes.
    """

    config: dict[str, Any]
    root: Path = Path()
    correlation_id: str = field(default_factory=lambda: str(uuid.uuid4()))
    code_version: str = field(default_factory=code_version)
    _datasets: dict[str, Dataset] = field(default_factory=dict, repr=False)
    _jobs: dict[str, dict[str, Job]] = field(default_factory=dict, repr=False)
    _settings_digests: dict[Run, str] = field(default_factory=dict, repr=False)
    _reused: dict[Run, bool] = field(default_factory=dict, repr=False)
    _code_digests: dict[str, str] = field(default_factory=dict, repr=False)

    @property
    def is_quick(self) -> bool:
        return self.config["quick"]

    @property
    def is_narrowed(self) -> bool:
        return bool(self.config["datasets"] or self.config["methods"])

    @property
    def folder(self) -> Path:
        """Holds the records, logs and manifests, which narrowed calls share with the whole study."""
        return self.root / "results" / self.config["name"]

    @property
    def results(self) -> Path:
        """Holds the tables, figures and report. Each narrowing has its own."""
        if not self.is_narrowed:
            return self.folder
        names = sorted(self.config["datasets"] or []) + sorted(self.config["methods"] or [])
        label = "+".join(names)
        return self.folder / "narrowed" / (label if len(label) <= LONGEST_FOLDER_NAME else digest(names))

    def save(self) -> None:
        """Leave the settings and the id of this call where its jobs, and later readers, find them."""
        state = {
            "config": self.config,
            "root": os.path.relpath(self.root, self.results),
            "correlation_id": self.correlation_id,
            "code_version": self.code_version,
        }
        write_atomically(self.results / STUDY_FILE, json.dumps(state, indent=1))

    @classmethod
    def load(cls, results: str | os.PathLike[str]) -> "Study":
        """The study as it was last started, from its results folder."""
        state = json.loads(Path(results, STUDY_FILE).read_text())
        return cls(**state | {"root": Path(os.path.normpath(Path(results, state["root"])))})

    @cached_property
    def compared(self) -> list[comparison.Entry]:
        return list(comparison.entries(self.config))

    @cached_property
    def _wanted(self) -> dict[Run, tuple[str, ...]]:
        """Each run with the targets that want it. `compare` wants only what is not published."""
        chosen, wanted = self.config["targets"] or TARGETS, {}
        for run, targets in wanted_runs(self.config).items():
            if kept := tuple(target for target in targets if target in chosen):
                wanted[run] = kept
        for run in dict.fromkeys(entry.run for entry in self.compared):
            if not self.is_published(run):
                wanted[run] = (*wanted.get(run, ()), COMPARE)
        return wanted

    @cached_property
    def _families(self) -> dict[Run, list[Run]]:
        families = defaultdict(list)
        for run in self._wanted:
            families[whole_of(run)].append(run)
        return families

    @property
    def targets(self) -> list[str]:
        """The targets that narrowing has left with some run."""
        return [target for target in TARGETS if self.runs(target)]

    def runs(self, *targets: str) -> list[Run]:
        """The runs that any of the targets wants; without targets, all but those of `compare`."""
        if unknown := set(targets) - {*TARGETS, COMPARE}:
            raise ValueError(f"there is no target {min(unknown)!r}; the targets are {', '.join(TARGETS)}")
        chosen = set(targets or TARGETS)
        return [run for run, wanting in self._wanted.items() if not chosen.isdisjoint(wanting)]

    @cached_property
    def _swept(self) -> dict[str, dict[str, Any]]:
        return comparison.swept_configs(self.config)

    def settings(self, run: Run) -> dict[str, Any]:
        if run.variant in self._swept:
            return run_settings(self._swept[run.variant], run._replace(variant="default"))
        return run_settings(self.config, run)

    def uses_gpu(self, *runs: Run) -> bool:
        return any(self.settings(run).get("device") == "cuda" for run in runs)

    def keeps_model(self, run: Run) -> bool:
        """Only the first seed's plain runs keep their predictor, which is most of a record."""
        is_first = run == Run(run.dataset, run.method, seed=self.config["first_seed"])
        return is_first and run.method in ("bneat", "bneat_guided") and not self.is_encoded(run.dataset)

    def is_encoded(self, dataset: str) -> bool:
        """Whether its columns become inputs only once a run's training rows are known."""
        return dataset in self.config["tables"] or dataset in SUITE

    def settings_digest(self, run: Run) -> str:
        kind = Run(*run[:3])  # the seed and the noise are no settings
        if kind not in self._settings_digests:
            self._settings_digests[kind] = digest([self.settings(run), self.config["split"]])
        return self._settings_digests[kind]

    def code_digest(self, run: Run) -> str:
        """Of the method's declared revision. A method that has none is known by its source."""
        behaviour = revision(run.method, run.variant) or self._source_digest(run)
        is_encoded = self.is_encoded(run.dataset)
        return digest([behaviour, declared().get(TABLE_ENCODING, {}).get("revision") if is_encoded else None])

    def _source_digest(self, run: Run) -> str:
        module = module_of(run.method, self.settings(run))
        if module not in self._code_digests:
            if is_custom(run.method):  # which may be a preset with other operators
                presets = [revision(method, "default") for method in ("bneat", "bneat_guided")]
                self._code_digests[module] = digest([outside_digest(module), presets])
            else:
                self._code_digests[module] = code_digest(module)
        return self._code_digests[module]

    def dataset_file(self, name: str) -> Path:
        # Two studies may give different tables one name, so those stay with the study.
        folder = self.folder / "data" if name in self.config["tables"] else self.root / "data" / "processed"
        return folder / f"{name}.npz"

    def dataset(self, name: str) -> Dataset:
        if name not in self._datasets:
            self._datasets[name] = Dataset.load(self.dataset_file(name))
        return self._datasets[name]

    def digests(self, run: Run) -> dict[str, str]:
        return {
            "dataset_digest": self.dataset(run.dataset).digest,
            "settings_digest": self.settings_digest(run),
            "code_digest": self.code_digest(run),
        }

    @cached_property
    def store(self) -> RecordStore:
        location = self.config["records"]
        if location is None:
            return RecordStore(self.folder / "records")
        return RecordStore(location if "://" in location else self.root / location)

    def record_name(self, run: Run) -> str:
        """Other data, settings or code give another name, so no finished run is ever overwritten."""
        return f"{run}-{digest(self.digests(run))}.json"

    def record(self, run: Run) -> Record:
        name = self.record_name(run)
        try:
            record = self.store.read(name)
        except FileNotFoundError:
            raise RecordError(
                f"the run {run} has no record for the present data, settings and code. Run the study again."
            ) from None
        if any(record[key] != value for key, value in (run._asdict() | self.digests(run)).items()):
            raise RecordError(f"the run record {name} is of another run. Delete it and run the study again.")
        return record

    def records(self, *targets: str) -> Iterator[Record]:
        """The record of each run of the targets. Raises RecordError for a missing or damaged one."""
        return map(self.record, self.runs(*targets))

    def _is_prepared(self, dataset: str) -> bool:
        return dataset in self._datasets or self.dataset_file(dataset).exists()

    def recorded(self, runs: Iterable[Run]) -> list[Run]:
        """Those of the runs that have a record for the present data, settings and code."""
        names = self.store.names()
        return [run for run in runs if self._is_prepared(run.dataset) and self.record_name(run) in names]

    def undone(self, runs: Iterable[Run]) -> list[Run]:
        """Those of the runs that neither have a record nor are reused."""
        own = [run for run in runs if not self.is_reused(run)]
        recorded = set(self.recorded(own))
        return [run for run in own if run not in recorded]

    def missing(self, *targets: str) -> list[Run]:
        """The runs of the targets that are still to train."""
        return self.undone(self.runs(*targets))

    @cached_property
    def published(self) -> PublishedRuns:
        return PublishedRuns.near(self.root)

    def is_published(self, run: Run) -> bool:
        """With the present settings and code and, once they are prepared and can tell, the present data."""
        found = self.published.digests(run)
        return (
            found is not None
            and found["settings_digest"] == self.settings_digest(run)
            and found["code_digest"] == self.code_digest(run)
            and (not self._is_prepared(run.dataset) or found == self.digests(run))
        )

    def is_reused(self, run: Run) -> bool:
        """Whether a published run counts as done, under `reuse: published`."""
        if self.config["reuse"] != "published":
            return False
        if run not in self._reused:
            is_whole = all(self.published.serves(run, target) for target in self._wanted.get(run, ()))
            self._reused[run] = is_whole and self.is_published(run)
        return self._reused[run]

    def _plan_jobs(self, method: str) -> dict[str, Job]:
        """Every run is in one job, with those whose training it shares.

        Others join them only if the same targets want them, unless pooled.
        """
        options = self.config["jobs"]
        pooled = options["pooled"] and not self.is_narrowed and not self.compared
        groups = defaultdict(list)
        for whole, runs in self._families.items():
            if whole.method == method:
                targets = frozenset(target for run in runs for target in self._wanted[run])
                groups[("pooled", frozenset()) if pooled else (whole.dataset, targets)].append(whole)
        jobs = []
        for (label, targets), wholes in groups.items():
            sizes = options["runs_per_job"]
            size = len(wholes) if pooled else sizes.get(method, sizes.get(label, sizes["default"]))
            size = min([size, *(most for target, most in options["at_most"].items() if target in targets)])
            wholes.sort(key=lambda run: (run.dataset, run.seed, run.label_noise, run.attribute_noise, run))
            for start in range(0, len(wholes), size):
                batch = tuple(run for whole in wholes[start : start + size] for run in self._families[whole])
                fingerprint = digest(
                    [(run, self.settings_digest(run), self.code_digest(run)) for run in batch]
                )
                suffix = "-gpu" if self.uses_gpu(*batch) else ""  # which chooses the workflow's rule
                jobs.append(Job(f"{method}/{label}-{fingerprint}{suffix}", batch))
        return {job.name: job for job in jobs}

    @cached_property
    def jobs(self) -> dict[str, Job]:
        methods = dict.fromkeys([*METHODS, *(run.method for run in self._families)])
        return {name: job for method in methods for name, job in self._jobs_of(method).items()}

    def jobs_for(self, *targets: str) -> list[Job]:
        """The jobs that the targets need; without targets, all but those of `compare`."""
        runs = {run for run in self.runs(*targets) if not self.is_reused(run)}
        return [job for job in self.jobs.values() if not runs.isdisjoint(job.runs)]

    def kernels(self, job: Job) -> list[str]:
        """The modules of methods whose kernels are compiled ahead of the job."""
        method = METHODS.get(job.name.partition("/")[0])
        return [method.module] if method and _compiles(method.path) else []

    def _jobs_of(self, method: str) -> dict[str, Job]:
        if method not in self._jobs:
            self._jobs[method] = self._plan_jobs(method)
        return self._jobs[method]

    def job(self, name: str) -> Job:
        """Reads the code of that job's method alone."""
        jobs = self._jobs_of(name.partition("/")[0])
        if name not in jobs:
            raise ValueError(
                f"the code or settings of job {name} changed after the study started. Run it again."
            )
        return jobs[name]

    def manifest(self, job: str) -> Path:
        return self.folder / "manifests" / f"{job}.json"

    def manifests(self, *targets: str) -> list[Path]:
        return [self.manifest(job.name) for job in self.jobs_for(*targets)]

    def forget_broken_jobs(self) -> None:
        """Remove each manifest whose records are gone, or that reused what this call does not."""
        names = self.store.names()
        for job in self.jobs.values():
            if (manifest := self.manifest(job.name)).exists():
                try:
                    present = names.intersection(json.loads(manifest.read_text())["records"])
                except (ValueError, KeyError, TypeError):
                    present = set()
                done = {name.rpartition("-")[0] for name in present}
                if not all(str(run) in done or self.is_reused(run) for run in job.runs):
                    manifest.unlink(missing_ok=True)
