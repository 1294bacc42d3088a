//! Tests against real clusters, their stand-ins, and the benchmarks.
