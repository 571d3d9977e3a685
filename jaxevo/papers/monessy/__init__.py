"""Köppen and Rudlof, on Nessy and Monessy."""
