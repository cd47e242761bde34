"""Files on their way in and out: opening, importing, saving, recovery and loaded methods."""
