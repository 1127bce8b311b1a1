"""A server's import commits after each step, so that a small one can be cut between any two."""

import sys

if "serve" in sys.orig_argv:
    from soundpost_plugins.imports import turns

    turns.TURN, turns.REST = 0, 0.03
