"""Trains the three models from labelled pages. Needs the `train` extra; serving never imports this."""
