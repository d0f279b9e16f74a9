"""Each module has `pairs(scale)`: coursekit and a peer on `scale` times the bundled data."""
