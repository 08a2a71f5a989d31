"""What a server and a device do under any protocol."""
