"""Keeps what is stored current: rechecks, new readings, review by users, and templates."""
