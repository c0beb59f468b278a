"""The closed loop, the clips that it runs on, and its gaze as tables."""
