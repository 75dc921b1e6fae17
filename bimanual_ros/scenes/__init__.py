"""Generated video of two articulated hands, with its truth: for the demo, the tests and the benchmarks."""
