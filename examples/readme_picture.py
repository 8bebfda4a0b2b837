"""Draws the README's picture: two coffee machines, and the formula that tells them apart.

python examples/readme_picture.py docs/images/compare.png
"""

import sys

import qlogic as ql


def main(target: str = "compare.png") -> None:
    comparison = ql.compare(*ql.gallery.coffee_machines, "basic")
    ql.draw(comparison).save(target)
    print(f"{comparison}\nwrote {target}")


if __name__ == "__main__":
    main(*sys.argv[1:2])
