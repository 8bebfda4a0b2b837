"""Classification and regression on tables of Q-WL types, and their explanation in formulas.

The public names are listed in __init__.pyi, so that an audit does not wait for scikit-learn.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
