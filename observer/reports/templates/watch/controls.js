// The clock and the controls. Footage, when there is any that plays, keeps the time.
const video = document.querySelector("#screen video"), still = new Image();
let nowMs = 0, playing = false, lastTick = 0, nextFrame = 0;

function clock(ms) {
  const tenths = Math.round(ms / 100);
  return `${Math.floor(tenths / 600)}:${(tenths % 600 / 10).toFixed(1).padStart(4, "0")}`;
}

function showAudience() {
  const points = audienceAt(nowMs);
  if (byId("heat").checked && data.still) drawHeat(audienceUntil(nowMs));
  else if (byId("heat").checked) drawHeat(points, Math.max(data.heat.fullShare * gaze.viewers, 1.5));
  if (byId("boxes").checked) {
    for (const thing of thingsAt(nowMs)) drawBox(thing, GATE.recognised, `${thing.label} #${thing.track}`);
  }
  if (byId("dots").checked) drawDots(points);
}

function showViewer(viewer) {
  const point = gazeAt(viewer, nowMs), source = still.naturalWidth ? still : video.readyState >= 2 && video;
  if (!point) {
    byId("doing").textContent = "No gaze at this moment.";
    return byId("cues").replaceChildren();
  }
  if (source) drawFoveated(source, point);
  const admitted = admittedIn(point.row), present = thingsAt(nowMs), count = followed.cues.length;
  for (const thing of present) {
    const recognised = admitted.get(thing.track);
    drawBox(thing, recognised ? GATE.recognised : admitted.has(thing.track) ? GATE.detected : GATE.missed, recognised && thing.label);
  }
  const pull = Array.from(followed.pull.subarray(point.row * count, (point.row + 1) * count));
  const strongest = Math.max(...pull.filter(Number.isFinite)), won = pull.indexOf(strongest);
  const colourOf = (cue) => followed.colours[cue % followed.colours.length];
  drawScanpath(viewer, point, won < 0 ? "#666" : colourOf(won));
  const target = present.find((thing) => thing.track === followed.track[point.row]);
  byId("doing").textContent =
    `${followed.pursuit[point.row] ? "Pursuit" : "Fixation"} of ${Math.round(gaze.durationMs[point.row])} ms` +
    `${target ? ` on ${target.label}` : ""}${won < 0 ? "" : `, drawn here by ${followed.cues[won]}`}. ` +
    `The gate admitted ${present.filter((thing) => admitted.has(thing.track)).length} of ${present.length} things.`;
  byId("cues").replaceChildren(...followed.cues.map((name, cue) => {
    const item = document.createElement("div"), bar = document.createElement("i");
    bar.style.cssText = `background: ${colourOf(cue)}; width: ${pull[cue] > 0 ? 100 * pull[cue] / strongest : 0}%`;
    item.className = cue === won ? "won" : "";
    item.append(`${name} ${Number.isFinite(pull[cue]) ? pull[cue].toFixed(2).replace("-0.00", "0.00") : "–"}`, bar);
    return item;
  }));
}

function show() {
  const viewer = Number(byId("view").value), { values, stepMs } = data.agreement;
  const agreement = values[Math.min(Math.floor(nowMs / stepMs), values.length - 1)];
  byId("clock").textContent = `${clock(nowMs)} / ${clock(data.durationMs)}` +
    (Number.isFinite(agreement) ? ` · ${Math.round(100 * agreement)}% agree` : "");
  byId("scrubber").value = nowMs;
  byId("mind").hidden = viewer < 0;
  byId("layers").hidden = viewer >= 0;
  pen.clearRect(0, 0, picture.width, picture.height);
  pen.imageSmoothingQuality = "high";
  if (still.naturalWidth) pen.drawImage(still, 0, 0, picture.width, picture.height);
  if (viewer < 0) showAudience(); else showViewer(viewer);
}

function seek(ms) {
  nowMs = Math.min(Math.max(ms, 0), data.durationMs);
  if (!video.hidden) video.currentTime = (nowMs + 0.5) / 1000;  // clear of the boundary between two frames
  show();
}

function tick(stamp) {
  nowMs = video.hidden ? nowMs + Math.max(stamp - lastTick, 0) * byId("speed").value : 1000 * video.currentTime;
  lastTick = stamp;
  if (nowMs >= data.durationMs || (!video.hidden && video.ended)) {
    nowMs = data.durationMs;
    toggle();
  } else nextFrame = requestAnimationFrame(tick);
  show();
}

function toggle() {
  playing = !playing;
  byId("play").textContent = playing ? "Pause" : "Play";
  if (!playing) {
    cancelAnimationFrame(nextFrame);
    return video.pause();
  }
  if (nowMs >= data.durationMs) seek(0);
  if (!video.hidden) video.play().catch(() => {});  // rejected when a pause overtakes it
  lastTick = performance.now();
  nextFrame = requestAnimationFrame(tick);
}

function resize() {
  for (const canvas of [picture, byId("agreement")]) {
    [canvas.width, canvas.height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.max(1, side * devicePixelRatio));
  }
  drawAgreement(byId("agreement"));
  show();
}

byId("screen").style.cssText = `aspect-ratio: ${data.aspect}; max-width: ${62 * data.aspect}vh`;
byId("scrubber").max = data.durationMs;
byId("scrubber").oninput = (event) => seek(Number(event.target.value));
byId("scrubber").onkeydown = (event) => {
  const frames = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (frames) seek(nowMs + frames * (event.shiftKey ? 1000 : data.frameMs)); else if (event.key === " ") toggle(); else return;
  event.preventDefault();
};
byId("play").onclick = byId("screen").onclick = toggle;
byId("next").onclick = () => seek(data.cutsMs[after(data.cutsMs, nowMs + 1)] ?? data.durationMs);
byId("previous").onclick = () => seek(data.cutsMs[after(data.cutsMs, nowMs - 300) - 1] ?? 0);
byId("speed").onchange = (event) => (video.playbackRate = Number(event.target.value));
byId("view").onchange = byId("layers").onchange = still.onload = video.onseeked = video.onloadeddata = show;
video.onerror = () => {
  [video.hidden, byId("trouble").hidden] = [true, false];
  byId("trouble").textContent = `The footage did not load${data.footage.file ? `: is ${data.footage.file} beside this page?` : ": this browser lacks H.264."}`;
};
if (data.footage.still) still.src = data.footage.still;
if (data.footage.video || data.footage.file) {
  video.hidden = false;
  video.src = data.footage.file ?? URL.createObjectURL(new Blob([bytesOf(data.footage.video)], { type: "video/mp4" }));
}
if (data.still) nowMs = data.durationMs;  // a still opens on its whole heat map
new ResizeObserver(resize).observe(byId("timeline"));
addEventListener("resize", resize);
