"""Finds the articles of a site: the engine, its frontier, and one module for each crawl policy."""
