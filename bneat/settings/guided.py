"""The settings of the preset `guided`."""

from dataclasses import dataclass

from bneat.settings.common import SearchSettings, bounded

# The ideas that the study's ablations take away, one at a time. docs/guided.md describes them.
IDEAS = (
    "inheritance",
    "racing",
    "learned_prior",
    "gradient_growth",
    "posterior_pruning",
    "activation_gene",
    "transform",
    "label_noise",
    "jitter",
    "tempering",
    "calibration",
)


@dataclass(frozen=True)
class GuidedSettings(SearchSettings):
    n_generations: int = bounded(10, 1)
    pop_size: int = bounded(10, 1)
    n_species: int = bounded(3, 1)
    max_stagnation: int = bounded(6, 1)
    elitism: int = bounded(1, 0)
    training_steps: int = bounded(1000, 1)  # per child, before it grows with the number of rows
    validation_share: float = bounded(0.1, 0, 0.5)
    without: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.without, list | tuple) or not all(idea in IDEAS for idea in self.without):
            raise ValueError(f"without must list some of {list(IDEAS)}, got {self.without!r}")
        object.__setattr__(self, "without", tuple(self.without))

    def uses(self, idea: str) -> bool:
        return idea not in self.without
