"""When and how the eye moves. Needs no video, network or other part of the package."""
