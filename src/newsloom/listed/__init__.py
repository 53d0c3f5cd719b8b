"""Fetches article URLs that a user has listed: many hosts side by side, each as politely as in a crawl."""
