"""Builds the real converters of peers.toml and runs verify on them. `tools/dev peers` calls it."""
