"""Fitted models: from a formula and a table to estimates, intervals and predictions."""
