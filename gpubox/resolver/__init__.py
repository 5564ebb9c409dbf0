"""Which GPU, OS, driver, CUDA, cuDNN, Python and framework go together."""
