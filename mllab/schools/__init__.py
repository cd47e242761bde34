"""The methods, one file each, by school. The registry finds every file here."""
