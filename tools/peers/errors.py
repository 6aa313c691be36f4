"""The two ways in which work on a peer ends early."""


class PeersError(Exception):
    """Bad usage, a bad manifest, or a tool that failed."""


class UnavailableError(Exception):
    """The peer is not installed or cannot run here, so it is skipped."""
