"""Reading and writing files: each format, many small files, and memory as the input grows."""
