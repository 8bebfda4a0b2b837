"""Positions for a graph's nodes. The same graph always gets the same positions."""

from qlogic.view.layout.choice import place

__all__ = ["place"]
