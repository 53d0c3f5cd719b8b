"""A small invented newspaper on loopback, so that newsloom can be tried without a network."""
