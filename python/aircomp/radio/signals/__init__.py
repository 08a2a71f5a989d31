"""What is on the air besides the payload, and when."""
