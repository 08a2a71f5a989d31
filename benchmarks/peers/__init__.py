"""The peers, each written for speed, with a check that it computes what we do."""
