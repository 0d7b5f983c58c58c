"""`python -m icosian` is the `icosian` command."""

from icosian.cli.main import main

if __name__ == "__main__":
    main()
