defaults: [command, model, _self_]

viewers: 32
seed: 0
start: null            # seconds into the video, or m:ss
end: null
duration_ms: null      # how long a still image is shown; 3000 if not given
px_per_deg: null       # or width_deg, or screen_width_cm with distance_cm. Otherwise a 30 degree width is assumed
width_deg: null
screen_width_cm: null
distance_cm: null
screen_width_px: null  # if the picture was shown unscaled rather than filling the screen's width
split: null            # of a corpus
stimuli: null          # of a corpus: a name or a list
samples_hz: null       # also write a raw trace at this rate
report: true
frames: true           # false leaves the footage out of the report
replay: false          # also write an MP4
out: null              # a fresh folder under runs/ if not given
overwrite: false
