"""Trains populations: jobs, the scheduler, the two loops, stopping and history."""
