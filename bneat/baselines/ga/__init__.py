"""The topology GA of Fiszelew et al. (2007)."""
