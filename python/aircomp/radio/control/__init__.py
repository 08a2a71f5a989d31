"""The link between hosts, which carries the model down and the readiness up."""
