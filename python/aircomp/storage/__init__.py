"""Writing and recognising the files that users keep."""
