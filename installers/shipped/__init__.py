"""These files are copied into the packages. The scripts among them run on a package's own Python."""
