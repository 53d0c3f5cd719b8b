"""Everything that touches the network: HTTP, robots.txt, the browser and picture files."""
