"""The methods that Bayesian-NEAT is compared with."""
