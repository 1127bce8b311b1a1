"""What several plugins need and the kernel does not. Nothing else in the kernel imports these."""
