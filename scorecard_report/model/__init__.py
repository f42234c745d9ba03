"""Choosing the characteristics, and estimating the regression on them."""
