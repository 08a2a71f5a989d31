"""The published schemes that new ones are compared with. docs/methods.md defines them."""
