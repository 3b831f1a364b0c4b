"""Every module and name that a release offered and that has moved since, and the import hook for them."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import InspectLoader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

# Old to new, below `bneat`: a whole module, or `module:name` for a name that went its own way.
OLD_NAMES = {
    "baselines.ga": "baselines.ga.algorithm",
    "baselines.ga_kernel": "baselines.ga.kernel",
    "baselines.ga_topology": "baselines.ga.topology",
    "baselines.ga_training": "baselines.ga.backpropagation",
    "baselines.mlp": "baselines.mlp.grid",
    "baselines.mlp_layers": "baselines.mlp.layers",
    "baselines.mlp_losses": "baselines.mlp.losses",
    "baselines.mlp_model": "baselines.mlp.model",
    "baselines.mlp_stack": "baselines.mlp.stack",
    "baselines.mlp_stack:Objective": "baselines.mlp.stack:StackObjective",
    "baselines.mlp_training": "baselines.mlp.descent",
    "baselines.mlp_training:Checkpoint": "baselines.mlp.descent:Snapshot",
    "beta": "evolution.thesis.beta",
    "cli.common:as_csv": "support.spreadsheets:csv_text",
    "cli.common:print_columns": "cli.printing:print_columns",
    "cli.common:print_scores": "cli.printing:print_scores",
    "compilation": "support.compilation",
    "evolution.batch": "genome.batch",
    "evolution.crossover": "evolution.thesis.crossover",
    "evolution.crossover:gene_id": "genome.gene_ids:gene_id",
    "evolution.crossover:link_id": "genome.gene_ids:link_id",
    "evolution.guided.development": "evolution.guided.pruning",
    "evolution.guided.development:Course": "evolution.guided.pruning:PruningSchedule",
    "evolution.guided.development:develop": "evolution.guided.pruning:train_and_prune",
    "evolution.guided.evidence": "evolution.guided.elbo",
    "evolution.guided.evidence:Evidence": "evolution.guided.elbo:ElboTrainer",
    "evolution.guided.pilot": "evolution.guided.tuning",
    "evolution.guided.pilot:Pilot": "evolution.guided.tuning:Tuning",
    "evolution.guided.pilot:fly_pilot": "evolution.guided.tuning:tune",
    "evolution.guided.start:layered_founder": "evolution.guided.start:layered_network",
    "evolution.mutation": "evolution.thesis.mutation",
    "evolution.start": "evolution.thesis.start",
    "evolution.thesis": "evolution.thesis.operators",
    "evolution.values": "evolution.thesis.values",
    "files": "support.files",
    "fitting": "fitting.fit",
    "genome": "genome.genes",
    "graph": "genome.graph",
    "learning": "supervised.interface",
    "network.kernel": "network.cpu.kernel",
    "network.likelihoods": "network.cpu.likelihoods",
    "network.likelihoods:natural_noise": "network.cpu.likelihoods:noise_parameter",
    "network.passes": "network.cpu.passes",
    "network.sampling": "network.cpu.sampling",
    "network.simd": "network.cpu.simd",
    "preparation": "fitting.preparation",
    "sampled": "supervised.summaries",
    "strata": "supervised.stratification",
    "study.analysis.aims": "study.analysis.claims.aims",
    "study.analysis.claims": "study.analysis.claims.verdicts",
    "study.analysis.collect": "study.analysis.collect.compaction",
    "study.analysis.collect:collect": "study.analysis.collect.gathering:collect",
    "study.analysis.collection": "study.analysis.collect.storage",
    "study.analysis.evidence": "study.analysis.claims.evidence",
    "study.analysis.markup": "study.analysis.report.markup",
    "study.analysis.measures": "study.analysis.collect.measures",
    "study.analysis.notebooks": "study.analysis.report.notebooks",
    "study.analysis.page": "study.analysis.report.page",
    "study.analysis.plots": "study.analysis.report.plots",
    "study.analysis.plots.curves": "study.analysis.report.plots.curves",
    "study.analysis.plots.examples": "study.analysis.report.plots.examples",
    "study.analysis.plots.noise": "study.analysis.report.plots.noise",
    "study.analysis.plots.scores": "study.analysis.report.plots.scores",
    "study.analysis.plots.style": "study.analysis.report.plots.style",
    "study.analysis.publish": "study.publication.publish",
    "study.analysis.report": "study.analysis.report.document",
    "study.analysis.rulebook": "study.analysis.claims.rulebook",
    "study.analysis.runs": "study.analysis.quantities",
    "study.analysis.runs:Split": "study.analysis.quantities:SplitKey",
    "study.analysis.statistics": "study.analysis.claims.statistics",
    "study.analysis.table": "study.analysis.result_table",
    "study.analysis.table:Table": "study.analysis.result_table:ResultTable",
    "study.analysis.table:csv_text": "support.spreadsheets:csv_text",
    "study.analysis.table:read_csv": "support.spreadsheets:read_csv",
    "study.analysis.tables": "study.analysis.report.tables",
    "study.analysis.uncertainty": "study.analysis.collect.uncertainty",
    "study.datasets": "study.data.datasets",
    "study.execution": "study.running.execution",
    "study.forecast": "study.running.forecast",
    "study.job": "study.running.job",
    "study.logs": "study.running.logs",
    "study.metrics": "supervised.metrics",
    "study.notify": "study.running.notify",
    "study.prepared": "study.data.arrays",
    "study.provenance": "study.running.provenance",
    "study.scoring": "study.running.scoring",
    "study.sources": "study.data.sources",
    "study.splits": "study.data.splits",
    "study.splits:Rows": "study.data.splits:RowIndices",
    "study.user_tables": "study.data.user_tables",
    "study.warm_up": "study.running.warm_up",
    "training": "network.cpu.descent",
    "workers": "support.workers",
}
_OLD_MODULES = {old.partition(":")[0] for old in OLD_NAMES}


def _forward(module: ModuleType) -> None:
    """Let a module answer for the names that it had."""
    old_module = module.__name__.removeprefix("bneat.")

    def old_name(name: str) -> Any:
        if place := OLD_NAMES.get(f"{old_module}:{name}"):
            new_module, new_name = place.split(":")
            return getattr(import_module(f"bneat.{new_module}"), new_name)
        is_submodule = PathFinder.find_spec(name, vars(module).get("__path__", []))
        if old_module in OLD_NAMES and not name.startswith("__") and not is_submodule:
            return getattr(import_module(f"bneat.{OLD_NAMES[old_module]}"), name)
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

    vars(module)["__getattr__"] = old_name


class _PresentModule(SourceFileLoader):
    """Loads a module that is still there, but has lost some names."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _forward(module)


class _MovedModule(InspectLoader):
    """Stands in for a module that is gone, also under `python -m`."""

    def get_source(self, fullname: str) -> str:
        old_module = fullname.removeprefix("bneat.")
        new_module = OLD_NAMES.get(old_module)
        if new_module is None:
            return ""
        # A submodule imported later would hide a function of its name, as with `plots.curves`.
        submodules = sorted(each for each in _OLD_MODULES if each.startswith(f"{old_module}."))
        return "".join(f"__import__('bneat.{each}')\n" for each in submodules) + (
            "if __name__ == '__main__':\n"
            f"    __import__('runpy').run_module('bneat.{new_module}', run_name=__name__)\n"
            f"else:\n    from bneat.{new_module} import *\n"
        )

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _forward(module)


class _Finder(MetaPathFinder):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        old_module = fullname.removeprefix("bneat.")
        if old_module == fullname or old_module not in _OLD_MODULES:
            return None
        spec = PathFinder.find_spec(fullname, path)
        if spec and spec.origin:
            spec.loader = _PresentModule(fullname, spec.origin)
            return spec
        is_package = any(other.startswith(f"{old_module}.") for other in _OLD_MODULES)
        return ModuleSpec(fullname, _MovedModule(), origin=fullname, is_package=is_package)


def install() -> None:
    sys.meta_path.insert(0, _Finder())
