"""Training on virtual radios, with the server and each device in a process of its own."""
