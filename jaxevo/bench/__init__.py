"""`jaxevo bench`: the library's own work, timed on the device at hand."""
