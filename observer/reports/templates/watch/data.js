// The packed tables, and what they say at a time. Positions are shares of the picture's width and height.
const byId = (id) => document.getElementById(id);

function bytesOf(base64) {
  if (Uint8Array.fromBase64) return Uint8Array.fromBase64(base64);
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

const ARRAYS = { Uint8Array, Int16Array, Int32Array, Float32Array };
const data = JSON.parse(byId("player-data").textContent, (_, value) =>
  value?.packed ? new ARRAYS[value.packed](bytesOf(value.base64).buffer) : value);
const { gaze, followed, things } = data;

// The first index from low to high whose value is above the one given.
function after(rising, value, low = 0, high = rising.length) {
  while (low < high) {
    const middle = (low + high) >> 1;
    if (rising[middle] <= value) low = middle + 1; else high = middle;
  }
  return low;
}

function pointOf(row, share) {
  const along = (i) => (gaze.ends[i] + (gaze.ends[i + 2] - gaze.ends[i]) * share) / data.units;
  return { row, x: along(4 * row), y: along(4 * row + 1) };
}

function gazeAt(viewer, ms) {
  const row = after(gaze.onsetMs, ms, gaze.firstRows[viewer], gaze.firstRows[viewer + 1]) - 1;
  const since = ms - gaze.onsetMs[row];
  if (row < gaze.firstRows[viewer] || since >= gaze.durationMs[row] + gaze.holdMs) return null;
  return pointOf(row, Math.min(since / (gaze.durationMs[row] || 1), 1));
}

function audienceAt(ms) {
  return Array.from({ length: gaze.viewers }, (_, viewer) => gazeAt(viewer, ms)).filter(Boolean);
}

// Every foveation begun by now, weighted by how long it has lasted.
function audienceUntil(ms) {
  const points = [];
  gaze.onsetMs.forEach((onset, row) => {
    if (onset > ms) return;
    const { x, y } = pointOf(row, 0.5);
    points.push({ x, y, weight: Math.min(gaze.durationMs[row], ms - onset + 1) });
  });
  return points;
}

function thingsAt(ms) {
  const found = [], end = after(things.timeMs, ms), tick = things.timeMs[end - 1];
  if (!data.still && ms - tick > things.stepMs) return found;
  for (let i = end - 1; i >= 0 && things.timeMs[i] === tick; i--) {
    const box = Array.from(things.box.subarray(4 * i, 4 * i + 4), (value) => value / data.units);
    found.push({ track: things.track[i], label: things.labels[things.label[i]], box });
  }
  return found;
}

// Each track that the gate admitted during a foveation, and whether it was also recognised.
function admittedIn(row) {
  const found = new Map();
  for (let i = after(followed.admittedRow, row - 1); followed.admittedRow[i] === row; i++) {
    found.set(followed.admittedTrack[i], followed.recognised[i] === 1);
  }
  return found;
}
