"""`python -m qlogic`."""

from qlogic.cli import main

if __name__ == "__main__":
    main()
