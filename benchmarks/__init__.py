"""Speed measurements and long simulations, which write docs/performance.md and docs/evidence.md."""
