"""Finds what needs the user's judgement, and offers fixes for it.

A check is any module here with a function `findings(view, scope)`, which only reads. `registry`
finds and runs them. The other modules are helpers that checks share.
"""
