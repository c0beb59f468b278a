"""Areas of interest: their boxes, their files, and the gaze that falls in them."""
