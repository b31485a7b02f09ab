"""One module for each kind of file. Each offers `tables.py` the layouts that a file of its kind may have."""
