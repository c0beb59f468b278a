"""Measures of gaze as plain array functions, one algorithm a file."""
