"""A workbench for modal logic with generalized quantifiers.

The public names are listed in __init__.pyi. Each is imported on first use, so that a command
pays only for the libraries that it needs.
"""

__version__ = "0.2.0"


def __getattr__(name: str) -> object:
    # Not imported above: an error there would end a command with status 1, which is a verdict.
    import lazy_loader

    lookup, listing, names = lazy_loader.attach_stub(__name__, __file__)
    globals().update(__getattr__=lookup, __dir__=listing, __all__=names)
    return names if name == "__all__" else lookup(name)


def __dir__() -> object:
    return __getattr__("__all__")
