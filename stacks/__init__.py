"""The stack files, and the program that reads them."""
