"""One run, from prepared arrays to its record."""

import copy
import time
import uuid
from dataclasses import replace

import numpy as np

from bneat.study.data.splits import Protocol, choose_rows, make_split, method_rng
from bneat.study.grid import Run
from bneat.study.methods import METHODS, is_custom, load_method
from bneat.study.plan import Study
from bneat.study.records import FORMAT_VERSION, METRICS, Record
from bneat.study.running.logs import log, timed
from bneat.study.running.provenance import environment, now, peak_memory_mb
from bneat.study.running.scoring import score
from bneat.supervised.shared_work import SharedWork


def execute(study: Study, run: Run, shared: SharedWork | None = None) -> Record:
    """`shared` holds what earlier runs with the same `whole_of` have done."""
    shared = shared or SharedWork()
    started, execution_id = now(), str(uuid.uuid4())
    settings, protocol = study.settings(run), Protocol(**study.config["split"])
    log.info("run %s, execution %s, correlation %s", run, execution_id, study.correlation_id)
    log.debug("settings %s, split %s", settings, protocol)
    with timed("loading the method"):
        fit = load_method(run.method, settings)

    with timed("splitting"):
        dataset = study.dataset(run.dataset)
        rows = choose_rows(dataset, run.seed, protocol)
        if dataset.table is not None:
            from bneat.study.data.user_tables import encoded

            dataset = encoded(dataset, rows.training)
        reveal = settings.get("clean_finetune", False)
        unscaled = hasattr(fit, "unscaled") if is_custom(run.method) else METHODS[run.method].unscaled
        split = make_split(
            dataset,
            rows,
            run.seed,
            protocol,
            run.label_noise,
            run.attribute_noise,
            reveal,
            scaled=not unscaled,
        )

    with timed("fitting"):
        clocks = (shared.clock, time.process_time, time.perf_counter)
        starts = [clock() for clock in clocks]
        training = replace(split.training, shared=shared)
        fitted = fit(training, copy.deepcopy(settings), method_rng(run.dataset, run.seed))
        seconds, spent_seconds, wall_seconds = (
            clock() - start for clock, start in zip(clocks, starts, strict=True)
        )
    for step in fitted.history:
        log.debug("%s", step)

    with timed("scoring"):
        # Figures 4.3 and 4.4 show single rows of clean Wine.
        scored = score(fitted, split, with_examples=run == Run("wine", run.method, seed=run.seed))
    metrics = dict.fromkeys(METRICS) | scored.pop("metrics") | {"validation_loss": fitted.validation_loss}
    metrics |= fitted.size._asdict() if fitted.size else {}
    log.info("metrics %s", metrics)

    predictor = fitted.stored() if fitted.stored and study.keeps_model(run) else None
    majority = np.bincount(dataset.y[rows.training]).argmax() if dataset.n_classes else None
    return {
        "format_version": FORMAT_VERSION,
        "execution_id": execution_id,
        "correlation_id": study.correlation_id,
        **run._asdict(),
        "task": "classification" if dataset.n_classes else "regression",
        "settings": settings,
        "split": protocol._asdict(),
        **study.digests(run),
        "code_version": study.code_version,
        "environment": environment(study.uses_gpu(run)),
        "started": started,
        "finished": now(),
        "seconds": seconds,
        "spent_seconds": spent_seconds,
        "wall_seconds": wall_seconds,
        "peak_memory_mb": peak_memory_mb(),
        "data": {
            "n_rows": len(dataset.y),
            "n_inputs": len(dataset.input_names),
            "n_classes": dataset.n_classes,
            "n_fit": len(rows.fit),
            "n_validation": len(rows.validation),
            "n_test": len(rows.test),
            "majority_rate": None if majority is None else np.mean(split.y_test == majority),
            "input_names": dataset.input_names,
            "class_names": dataset.class_names,
            "input_medians": predictor and np.nanmedian(dataset.x[rows.training], axis=0),
        },
        "metrics": metrics,
        "predictor": predictor,
        "details": fitted.details,
        "history": fitted.history,
        "genomes": fitted.genomes,
        **({"examined": {}, "unseen": None, "examples": None} | scored),
    }
