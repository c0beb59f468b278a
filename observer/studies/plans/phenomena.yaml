# The report card: for each probe, its figures. A figure passes between `low` and `high`.
# The ranges are this project's. Where a source gives only a direction, the change must be at least 5%.
onset_capture:
  looks: {measure: look within 600 ms at a 2° thing that appears 8° to 12° away, unit: "%", low: 45, high: 90,
    people: most, source: Brockmole & Henderson 2004}
  next saccade: {measure: next saccades that go to it, unit: "%", low: 45, high: 90,
    people: 63%, source: Brockmole & Henderson 2004}
  shortening: {measure: the fixation under way is shorter by, unit: ms, low: 48, high: 143,
    people: 95 ms, source: Brockmole & Henderson 2004}
subtitles:
  look: {measure: look at a 3 s subtitle, unit: "%", low: 80, high: 100,
    people: nearly all, source: Szarkowska & Gerber-Morón 2018}
  time: {measure: share of its time, unit: "%", low: 25, high: 75,
    people: 45% at 20 characters a second, source: Szarkowska et al. 2021}
  forward: {measure: saccades within it that go forward, unit: "%", low: 60, high: 95,
    people: 85% to 90% in a line, source: Rayner 1998}
  length: {measure: their length, unit: letters, low: 6, high: 10, people: 7 to 9, source: Rayner 1998}
  duration: {measure: mean fixation on it, unit: ms, low: 170, high: 280, people: 200 to 250 ms, source: Rayner 1998}
pursuit:
  near: {measure: "time within 2° of a lone 0.8° spot, at the worst of 4, 8 and 14°/s", unit: "%", low: 75, high: 100,
    people: they pursue it, source: Bahill 1983}
step_ramp:
  latency: {measure: pursuit's latency, unit: ms, low: 100, high: 200, people: 150 ms, source: Bahill 1983}
  gain: {measure: its gain at 10°/s, unit: "", low: 0.85, high: 1.05, people: "0.98", source: Schalén 1980}
  catch-up: {measure: "saccades cover this much more after a step ahead of 1.5° than after one back", unit: deg,
    low: 1.5, high: 4.5, people: a saccade only after the step ahead, source: de Brouwer et al. 2002}
recentring:
  distance: {measure: "distance from the centre, 300 to 700 ms after a cut against just before", unit: "%",
    low: -100, high: -5, people: less, source: Tatler 2007}
time_course:
  duration: {measure: "median fixation, after 3 s against the first 1.5 s", unit: "%", low: 5, high: .inf,
    people: longer, source: Srikantharajah & Ellard 2022}
  amplitude: {measure: "median saccade, after 3 s against the first 1.5 s", unit: "%", low: -100, high: -5,
    people: shorter, source: Srikantharajah & Ellard 2022}
gaze_contingent:
  window: {measure: mean saccade under a window of radius 4°, unit: "%", low: -100, high: -5,
    people: shorter, source: Cajar et al. 2016}
  mask: {measure: mean saccade under a central mask of radius 4°, unit: "%", low: 5, high: .inf,
    people: longer, source: Cajar et al. 2016}
