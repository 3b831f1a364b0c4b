"""The sentences of workflow/report/findings.yaml, filled in from verdicts and runs."""

import math
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import pandas as pd
import yaml

from bneat.study.analysis.claims.aims import NOT_RUN
from bneat.study.analysis.claims.comparisons import Comparison
from bneat.study.analysis.claims.rule import UNCLEAR, UNTESTED
from bneat.study.analysis.claims.rulebook import read_rulebook
from bneat.study.analysis.claims.suite_aims import suite_aims_table
from bneat.study.analysis.claims.verdicts import Verdict, judge
from bneat.study.analysis.collect.storage import TEXT_COLUMNS, with_published
from bneat.study.analysis.fingerprints import CLAIMS, TEMPLATES
from bneat.study.analysis.names import listed, number
from bneat.study.analysis.quantities import Runs, of
from bneat.study.publication.status import read_status
from bneat.support.spreadsheets import read_csv

STATED, TO_COME, CONTRADICTED = "stated", "to-come", "contradicted"


class Sentence(NamedTuple):
    state: str
    text: str
    rests_on: tuple[Verdict, ...] = ()


class _LacksRuns(Exception):
    pass


class _OtherVerdict(Exception):
    pass


@dataclass
class _Facts:
    """What a sentence may ask, as `it.case(...)` and so on. It notes each verdict that is asked for."""

    runs: Runs
    verdicts: dict[str, Verdict]
    rulebook: dict[str, Any]
    asked: dict[str, Verdict] = field(default_factory=dict)

    def case(self, claim: str, **wordings: str) -> str:
        """The wording for the claim's reason (`too_small`, say), or else for its verdict."""
        verdict = self._verdict(claim)
        for key in (verdict.outcome.replace(" ", "_"), verdict.verdict):
            if key in wordings:
                return wordings[key]
        raise _OtherVerdict(f"“{verdict.claim['claim']}” ({claim}) is now: {verdict.outcome}")

    def expect(self, claim: str, *outcomes: str) -> str:
        return self.case(claim, **dict.fromkeys(outcomes, ""))

    def span(self, claim: str, pair: int = 0, but: str = "", only: str = "") -> str:
        """A pair's mean difference, from its lowest to its highest over the data sets."""
        chosen = [c for c, _ in self._pair(claim, pair) if c.case != but and only in ("", c.case)]
        found = sorted(chosen, key=lambda c: c.estimate.mean)
        ends = [c.text(c.estimate.mean).removeprefix("×") for c in (found[0], found[-1])]
        return " to ".join(dict.fromkeys(ends))

    def size(self, claim: str, pair: int = 0) -> str:
        """The one difference without its sign, for a sentence whose verdict gives the direction."""
        return self.span(claim, pair).lstrip("+−")

    def shown(self, claim: str, pair: int = 0) -> str:
        return self._pair(claim, pair)[0][0].shown.replace("×", "")

    def where(self, claim: str, label: str, pair: int = 0) -> str:
        return listed([c.case for c, its in self._pair(claim, pair) if its == label]) or "no data set"

    def count(self, claim: str, label: str, pair: int = 0) -> str:
        labels = [its for _, its in self._pair(claim, pair)]
        return f"{labels.count(label)} of {len(labels)}"

    def mean(self, name: str, metric: str, dataset: str) -> str:
        return self._number(self.runs.estimate(dataset, of(name, metric)).mean, metric)

    def published(self, name: str, metric: str, dataset: str) -> str:
        return self._number(self.runs.published(dataset, of(name, metric)), metric)

    def aim(self, name: str) -> str:
        """The measured figure of one of the suite's aims."""
        aims = [aim for aim in self.rulebook["suite_aims"] if aim["id"] == name]
        (row,) = suite_aims_table(aims, self.rulebook["groups"]["suite"], self.runs).body
        if row[-1].text == NOT_RUN:
            raise _LacksRuns
        return row[2].text.removeprefix("×")

    def _verdict(self, claim: str) -> Verdict:
        verdict = self.verdicts[claim]
        if not verdict.has_runs:
            raise _LacksRuns
        return self.asked.setdefault(claim, verdict)

    def _pair(self, claim: str, pair: int) -> list[tuple[Comparison, str]]:
        verdict = self._verdict(claim)
        size = len(verdict.comparisons) // len(verdict.claim["compare"])
        members = list(zip(verdict.comparisons, verdict.labels, strict=True))[pair * size : (pair + 1) * size]
        if not all(comparison.differences for comparison, _ in members):
            raise _LacksRuns
        return members

    @staticmethod
    def _number(value: float, metric: str) -> str:
        if math.isnan(value):
            raise _LacksRuns
        return number(value, metric)


class Findings:
    """The verdicts on the runs in `frame`, and what may be said of them. `folder` is where they are from."""

    def __init__(self, frame: pd.DataFrame, folder: Path) -> None:
        self.runs, self.rulebook, self.statuses = (
            with_published(frame),
            read_rulebook(CLAIMS),
            read_status(folder),
        )
        self.verdicts = judge(self.rulebook, self.runs)
        self.to_come = [status.target for status in self.statuses if not status.is_published]
        if self.to_come:  # a claim is not judged on the part of its runs that other targets happen to hold
            self.verdicts |= {name: _to_come(v) for name, v in self.verdicts.items() if not v.has_runs}
        self._source = yaml.safe_load((TEMPLATES / "findings.yaml").read_text(encoding="utf-8"))
        self._sentences = {name: self._sentence(entry) for name, entry in self._source["sentences"].items()}

    @classmethod
    def of_folder(cls, folder: Path) -> "Findings":
        return cls(read_csv(folder / "runs.csv", TEXT_COLUMNS), folder)

    @property
    def abstract(self) -> dict[str, list[Sentence]]:
        return {title: self.paragraph(*names) for title, names in self._source["abstract"].items()}

    @property
    def contradicted(self) -> list[str]:
        return [f"{name}: {s.text}" for name, s in self._sentences.items() if s.state == CONTRADICTED]

    def paragraph(self, *names: str) -> list[Sentence]:
        """The sentences that have their runs, then which have not."""
        found = [self._sentences[name] for name in names]
        waiting = [
            self._source["sentences"][n] for n, s in zip(names, found, strict=True) if s.state == TO_COME
        ]
        sentences = [sentence for sentence in found if sentence.state != TO_COME]
        if waiting:
            lead = "The runs are not in yet for" if self.to_come else "This study has too few runs to judge"
            topics = dict.fromkeys(entry["about"] for entry in waiting)
            sentences.append(Sentence(TO_COME, f"{lead} {listed(topics)}."))
        return sentences

    def tally(self, ours: bool) -> Counter[str]:
        """How many testable claims have each verdict, or are still `to come`."""
        testable = [v for v in self.verdicts.values() if v.is_ours == ours and "untested" not in v.claim]
        return Counter(v.verdict if v.has_runs else "to come" for v in testable)

    def _sentence(self, entry: dict[str, str]) -> Sentence:
        facts = _Facts(self.runs, self.verdicts, self.rulebook)
        try:
            text = _filled(entry["text"], facts)
        except _LacksRuns:
            return Sentence(TO_COME, "")
        except _OtherVerdict as change:
            text = f"Our sentence on {entry['about']} is withheld, since a verdict has changed. {change}."
            return Sentence(CONTRADICTED, text, tuple(facts.asked.values()))
        if rates := [verdict.error_rate for verdict in facts.asked.values() if verdict.is_marked]:
            text += (
                f" (Our test errs {max(rates):.1%} of the time in a borderline case here, more than planned.)"
            )
        return Sentence(STATED, text, tuple(facts.asked.values()))


def _filled(text: str, facts: _Facts) -> str:
    return " ".join(jinja2.Template(text, undefined=jinja2.StrictUndefined).render(it=facts).split())


def _to_come(verdict: Verdict) -> Verdict:
    return Verdict(verdict.claim, UNCLEAR, "Its runs are still to come.", reason=UNTESTED, has_runs=False)
