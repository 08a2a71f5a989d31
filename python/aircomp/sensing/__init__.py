"""Computing over the air where nothing learns."""
