"""The student's workbench: one network on NumPy arrays, one update in numbers, and a code check.

It holds no mathematics of its own. `models/` computes, and the engine trains.
"""
