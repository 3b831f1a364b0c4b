"""The settings of the preset `guided`."""

from dataclasses import dataclass

from bneat.settings.common import SearchSettings, bounded

# The ideas that `without` can take away. docs/guided.md describes them.
IDEAS = (
    "held_out_selection",
    "ensemble",
    "split_search",
    "gradient_growth",
    "tuning",
    "row_noise",
    "calibration",
    "transform",
    "inheritance",
    "posterior_pruning",
    "activation_gene",
    "learned_prior",
    "label_noise",
    "jitter",
    "tempering",
    "racing",
)
_MOST_DEFAULT_SPECIES = 4


@dataclass(frozen=True)
class GuidedSettings(SearchSettings):
    n_generations: int = bounded(12, 1)
    pop_size: int = bounded(12, 1)
    n_species: int = bounded(0, 0)  # 0 stands for four, or as many as `pop_size` has room for
    max_stagnation: int = bounded(4, 1)
    elitism: int = bounded(1, 0)
    training_steps: int = bounded(1000, 1)  # each stage trains for a multiple, which grows with the rows
    validation_share: float = bounded(0.2, 0, 0.5)  # of the rows, in each species' fold
    without: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.n_species:
            room = self.pop_size // max(self.min_species_size, self.elitism + 1)
            object.__setattr__(self, "n_species", min(max(room, 1), _MOST_DEFAULT_SPECIES))
        if not isinstance(self.without, list | tuple) or not all(idea in IDEAS for idea in self.without):
            raise ValueError(f"without must list some of {list(IDEAS)}, got {self.without!r}")
        object.__setattr__(self, "without", tuple(self.without))
