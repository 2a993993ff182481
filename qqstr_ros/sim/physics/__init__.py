"""Pairs of scenes, one plausible and one not, for the five expectations. MuJoCo moves what is free."""
