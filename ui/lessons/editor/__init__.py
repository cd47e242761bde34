"""The lesson editor is a column beside the lab, which shows the scene as it is written."""
