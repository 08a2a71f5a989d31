"""What the devices learn and how the server updates it, with no radio in it."""
