"""After a 404 or 410: the addresses that a site or repository lists, and that the caller may have meant."""
