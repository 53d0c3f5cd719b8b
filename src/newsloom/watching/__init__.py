"""Running the watched sites: what the command, the HTTP API and the console all do."""
