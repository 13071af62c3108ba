"""Side-by-side timings: the sections of docs/performance.md."""
