"""Work on its way out: tables, scripts and files."""
