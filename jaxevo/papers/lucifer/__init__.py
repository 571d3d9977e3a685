"""Lucifer on files: the paper's study, and the jobs behind the commands."""
