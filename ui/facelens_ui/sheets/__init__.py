"""The register as the window, the command line, a CSV file and the printed page show it."""
