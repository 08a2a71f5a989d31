"""What Python blocks and flowgraphs need from GNU Radio: messages, failure and ending."""
