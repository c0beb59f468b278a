defaults: [command, _self_]

stimuli: null  # the folder of clips and pictures that were shown (searched in depth), or one file
out: null  # the corpus to write; by default a new folder under runs/
overwrite: false
pattern: null  # fields in the files' paths, such as '<viewer>/<stimulus>_<condition>'; others go to trials.csv
viewer: null  # one viewer for all the files
stimulus: null  # one stimulus for all the files
conditions: []  # more columns to copy into trials.csv
columns:  # names, or numbers from 1, for a table whose columns are not recognised
  time: null
  x: null
  y: null
  duration: null  # with duration or end, each row is a fixation
  end: null
  valid: null
  viewer: null
  stimulus: null
  trial: null
  message: null
onset: null  # the message that starts a stimulus, such as SYNCTIME or 'PLAY <stimulus>'
offset: null  # the message that ends it
clock: null  # without such a message, time runs from the clock's `zero` or each trial's `first` row
delay_ms: 0  # how long after that moment the stimulus appeared
time_unit: null  # s, ms, us or ns
unit: null  # of positions: px, norm (0 to 1), deg, mm or cm
origin: null  # top-left, bottom-left, centre or centre-up
zero_is_lost: true  # a sample at exactly 0,0 is missing
screen_px: null  # such as 1920x1080
placement: null  # fit, native, stretch, [left,top,width,height], or picture if gaze is already on the picture
px_per_deg: null  # of the screen; or give the next two
screen_cm: null  # width, or WIDTHxHEIGHT
distance_cm: null
pseudonyms: true  # viewers become v01, v02...
key: null  # where the names go; by default OUT-key.csv, beside the corpus. An existing key is extended
report: true  # draw gaze over a few frames in report.html
