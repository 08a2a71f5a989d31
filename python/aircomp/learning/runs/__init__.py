"""What a run leaves on disk, written so that no crash or full disk damages it."""
