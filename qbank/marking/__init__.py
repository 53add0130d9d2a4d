"""Read a typed answer, compare it, follow it through and diagnose it. No I/O."""
