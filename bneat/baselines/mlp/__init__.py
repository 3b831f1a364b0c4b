"""The thesis's MLP and Bayesian MLP, in torch."""
