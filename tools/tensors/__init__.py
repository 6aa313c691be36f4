"""Checks verify against tensor files that numpy, PyTorch and safetensors write."""
