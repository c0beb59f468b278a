"""The eye in front of a stimulus, as Gymnasium environments, and the scripted scenes."""
