"""Alerts: making them, matching new articles against them, and telling their receivers."""
