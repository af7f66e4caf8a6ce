"""fusile's benchmark. Run it with `make bench` or `python -m bench`; see docs/benchmarks.md."""
