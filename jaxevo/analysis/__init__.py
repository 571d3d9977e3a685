"""Statistics, plots and reports. They read results, and never run anything."""
