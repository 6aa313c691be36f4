"""Points halfulp.check_quantizer at the real tools' own functions."""
