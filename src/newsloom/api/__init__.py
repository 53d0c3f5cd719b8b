"""The public functions. `newsloom` imports each on first use."""
