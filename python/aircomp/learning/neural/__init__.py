"""Neural tasks. The only part of the package that needs PyTorch."""
