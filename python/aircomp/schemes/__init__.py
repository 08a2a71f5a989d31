"""Encoders and decoders, and the schemes that pair them."""
