"""The operators of the preset `guided`: variation steered by gradients and by the posterior."""
