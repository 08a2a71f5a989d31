"""The exception that a failed block becomes. Light to import."""


class FlowgraphError(RuntimeError):
    """A block failed, and ended its flowgraph."""
