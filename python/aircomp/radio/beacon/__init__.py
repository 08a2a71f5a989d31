"""For radios with timed transmit: each device answers the server's beacon."""
