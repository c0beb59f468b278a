const part = id => document.getElementById(id);
const current = () => examples[part("series").selectedIndex];
const BLUE = "#0072b2", ORANGE = "#d55e00", GREY = "#5b6675";

// Clear a canvas, and return its pen and a map that fits these points into it, one scale for both axes.
function sheet(id, points) {
  const canvas = part(id), pen = canvas.getContext("2d");
  pen.reset();
  const [low, high] = [Math.min, Math.max].map(pick => [0, 1].map(k => pick(...points.map(p => p[k]))));
  const size = [canvas.width, canvas.height];
  const zoom = Math.min(...size.map((side, k) => (side - 130) / (high[k] - low[k] || 1)));
  return [pen, p => size.map((side, k) => side / 2 + zoom * (p[k] - (low[k] + high[k]) / 2))];
}

function outline(pen, points) {
  pen.beginPath();
  points.forEach(p => pen.lineTo(...p));
}

function dot(pen, [x, y], radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

function drawDelay() {
  const { xy, interval_ms } = current(), tau = +part("tau").value, axis = part("axis").selectedIndex;
  const values = xy.map(p => p && p[axis]), valid = values.filter(v => v !== null);
  const low = Math.min(...valid), span = Math.max(...valid) - low || 1;
  const flat = (a, b, c) => [a - 0.45 * b, 0.3 * b + 0.1 * a - c];
  const [pen, place] = sheet("delay", [flat(1.2, 1, 0), flat(1.2, 0, 0), flat(0, 1, 0), flat(0, 0, 1)]);
  const name = part("axis").value;
  pen.font = "26px system-ui";
  pen.fillStyle = pen.strokeStyle = GREY;
  for (const [end, text] of [[[1, 0, 0], "t"], [[0, 1, 0], "t + τ"], [[0, 0, 1], "t + 2τ"]]) {
    const tip = place(flat(...end));
    outline(pen, [place([0, 0]), tip]);
    pen.stroke();
    pen.fillText(`${name}(${text})`, tip[0] + 10, tip[1] + 20);
  }
  pen.fillStyle = pen.strokeStyle = BLUE;
  pen.globalAlpha = 0.45;
  let before = null;
  for (let t = 0; t + 2 * tau < values.length; t++) {
    const three = [values[t], values[t + tau], values[t + 2 * tau]];
    const now = three.includes(null) ? null : place(flat(...three.map(v => (v - low) / span)));
    if (now) dot(pen, now, 3.5);
    if (now && before) { outline(pen, [before, now]); pen.stroke(); }
    before = now;
  }
  part("tau-value").value = interval_ms ? `${tau} samples (${Math.round(tau * interval_ms)} ms)` : `${tau} fixations`;
}

const widest = bars => 1.1 * (Math.max(0, ...bars.flat().map(bar => bar[1])) || 1);

function drawComplex() {
  const { points, places, bars } = current(), scale = widest(bars) * part("scale").value / part("scale").max;
  const [pen, place] = sheet("complex", places), at = places.map(place);
  const near = points.map(p => points.map(q => Math.hypot(...p.map((v, k) => v - q[k])) <= scale));
  const edges = near.flatMap((row, i) => row.flatMap((joined, j) => joined && i < j ? [[i, j]] : []));
  pen.fillStyle = "#cfe5f3";
  for (const [i, j] of edges) {
    for (let k = j + 1; k < points.length; k++) {
      if (near[i][k] && near[j][k]) { outline(pen, [at[i], at[j], at[k]]); pen.fill(); }
    }
  }
  pen.strokeStyle = BLUE;
  pen.lineWidth = 1.5;
  for (const [i, j] of edges) { outline(pen, [at[i], at[j]]); pen.stroke(); }
  pen.fillStyle = ORANGE;
  at.forEach(p => dot(pen, p, 6));
  const [components, loops] = bars.map(some => some.filter(([birth, death]) => birth <= scale && scale < death).length);
  part("scale-value").value = `${scale.toFixed(2)}°`;
  part("components").value = components + 1;  // the one that never dies
  part("loops").value = loops;
}

function choose() {
  const { xy, tau, bars } = current();
  part("tau").max = Math.max(1, Math.min(Math.max(60, 3 * tau), Math.floor((xy.length - 1) / 2)));
  part("tau").value = tau;
  const longest = bars[1].toSorted((a, b) => b[1] - b[0] - (a[1] - a[0]))[0];
  part("scale").value = part("scale").max * (longest ? (longest[0] + longest[1]) / 2 / widest(bars) : 0.3);
  drawDelay();
  drawComplex();
}

part("series").onchange = choose;
part("axis").onchange = part("tau").oninput = drawDelay;
part("scale").oninput = drawComplex;
choose();
