"""The published experiments: their settings, figures and tables."""
