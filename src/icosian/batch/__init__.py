"""Solving many files, each as a job of its own."""
