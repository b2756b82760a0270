"""The idiom library: short pieces of Python with holes.

`named/` holds whole functions that programmers look up, each with its names and a description. Synthesis
retrieves them, and training turns them into tasks. `steps/` holds anonymous patterns, from which training
grows random functions. Both are written in the notation of `notation.py`.
"""
