"""Quality and speed on real bug reports. The method is in docs/benchmarks.md."""
