"""What a server writes down, and playing it again."""
