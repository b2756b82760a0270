"""From a user's file to the functions that lack a body, and their examples. Nothing here runs the file."""
