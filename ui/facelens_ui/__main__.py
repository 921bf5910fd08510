"""`python -m facelens_ui` is the `facelens` command."""

from facelens_ui.cli import main

if __name__ == "__main__":
    main()
