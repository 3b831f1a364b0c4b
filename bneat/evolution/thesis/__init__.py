"""The preset `thesis`: the operators as the thesis has them."""
