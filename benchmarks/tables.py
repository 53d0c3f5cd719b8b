"""Prints the benchmarks' results."""


def print_table(title, header, rows):
    def cell(value):
        return f"{value:.3f}" if isinstance(value, float) else "–" if value is None else str(value)

    print(f"\n{title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(cell, row)) + " |", flush=True)
