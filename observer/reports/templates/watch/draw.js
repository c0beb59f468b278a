// Pixels are only ever drawn, never read: browsers refuse to read footage that comes from a file on disk.
const picture = byId("picture"), pen = picture.getContext("2d");
const scratch = {};
const GATE = {
  recognised: { colour: "#3ddc97", dash: [] },
  detected: { colour: "#ffc04d", dash: [7, 4] },
  missed: { colour: "#b6bfcc", dash: [2, 4] },
};

function sheet(name, width, height) {
  const canvas = (scratch[name] ??= document.createElement("canvas"));
  [canvas.width, canvas.height] = [Math.max(1, Math.round(width)), Math.max(1, Math.round(height))];
  return canvas.getContext("2d");
}

const HEAT_COLOURS = Array.from({ length: 256 }, (_, level) => {
  const above = Math.max(1, data.heat.stops.findIndex((stop) => stop[0] >= level));
  const [low, high] = data.heat.stops.slice(above - 1), share = (level - low[0]) / (high[0] - low[0]);
  return [1, 2, 3, 4].map((part) => low[part] + (high[part] - low[part]) * share);
});

// Blur along rows of some length, and swap the axes, so that doing it twice blurs both ways.
function spreadAndTurned(values, length, bell) {
  const turned = new Float32Array(values.length), rows = values.length / length, reach = bell.length >> 1;
  values.forEach((value, i) => {
    if (!value) return;
    const row = Math.floor(i / length), from = i % length;
    for (let to = Math.max(from - reach, 0); to <= Math.min(from + reach, length - 1); to++) {
      turned[to * rows + row] += value * bell[to - from + reach];
    }
  });
  return turned;
}

// On a fixed scale when `full` is given, so that scattered gaze looks cool; else scaled to its own peak.
function drawHeat(points, full) {
  const wanted = Math.min(Math.max(5 * data.widthDeg / data.heat.sigmaDeg, 64), 320, 320 * data.aspect);
  const layer = sheet("heat", wanted, wanted / data.aspect), { width, height } = layer.canvas;
  const sigma = Math.max(width * data.heat.sigmaDeg / data.widthDeg, 0.6), reach = Math.ceil(3 * sigma);
  const bell = Float32Array.from({ length: 2 * reach + 1 }, (_, i) => Math.exp(-0.5 * ((i - reach) / sigma) ** 2));
  const counts = new Float32Array(width * height), cell = (share, cells) => Math.floor(share * cells);
  for (const { x, y, weight = 1 } of points) {
    if (x >= 0 && x < 1 && y >= 0 && y < 1) counts[cell(y, height) * width + cell(x, width)] += weight;
  }
  const heat = spreadAndTurned(spreadAndTurned(counts, width, bell), height, bell);
  full ??= heat.reduce((a, b) => Math.max(a, b), 1e-9);
  const image = layer.createImageData(width, height);
  heat.forEach((value, i) => image.data.set(HEAT_COLOURS[Math.floor(255 * Math.min(value / full, 1))], 4 * i));
  layer.putImageData(image, 0, 0);
  pen.drawImage(layer.canvas, 0, 0, picture.width, picture.height);
}

function ring(point, radius) {
  pen.beginPath();
  pen.arc(point.x * picture.width, point.y * picture.height, radius, 0, 2 * Math.PI);
}

function outline(colour, width) {
  for (const [style, extra] of [["#141a24aa", 1.6], [colour, 0]]) {
    [pen.strokeStyle, pen.lineWidth] = [style, (width + extra) * devicePixelRatio];
    pen.stroke();
  }
}

function drawDots(points) {
  const radius = Math.max(picture.width / (points.length <= 64 ? 220 : 360), 2);
  [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = ["#fff", "#141a24", radius / 3];
  for (const point of points.slice(0, gaze.mostDots)) {
    ring(point, radius);
    pen.fill();
    pen.stroke();
  }
}

function drawBox({ box }, { colour, dash }, text) {
  const [left, top, right, bottom] = box.map((value, i) => value * (i % 2 ? picture.height : picture.width));
  const line = (picture.clientWidth < 500 ? 12 : 17) * devicePixelRatio, y = Math.max(top - line, 0);
  pen.beginPath();
  pen.rect(left, top, right - left, bottom - top);
  pen.setLineDash(dash.map((length) => length * devicePixelRatio));
  outline(colour, 1.6);
  pen.setLineDash([]);
  if (!text) return;
  pen.font = `600 ${0.7 * line}px system-ui, sans-serif`;
  pen.fillStyle = colour;
  const wide = pen.measureText(text).width + line / 2, x = Math.min(left, picture.width - wide);
  pen.fillRect(x, y, wide, line);
  pen.fillStyle = "#141a24";
  pen.fillText(text, x + line / 4, y + 0.75 * line);
}

// Geisler & Perry's blend of pyramid levels: each fades out where the retina stops resolving it.
function drawFoveated(source, point) {
  const { width, height } = picture, pxPerDeg = width / data.widthDeg, { cutoffCpd, halfDeg } = data.retina;
  const radiusOf = (level) => pxPerDeg * halfDeg * (2 * cutoffCpd * 2 ** level / pxPerDeg - 1);
  const levels = [source];
  while (radiusOf(levels.length - 1) < Math.hypot(width, height) && levels.length < 8) {
    const smaller = sheet(levels.length, width >> levels.length, height >> levels.length);
    smaller.imageSmoothingQuality = "high";
    smaller.drawImage(levels.at(-1), 0, 0, smaller.canvas.width, smaller.canvas.height);
    levels.push(smaller.canvas);
  }
  pen.drawImage(levels.at(-1), 0, 0, width, height);
  const x = point.x * width, y = point.y * height;
  for (let level = levels.length - 2; level >= 0 && radiusOf(level + 1) > 0; level--) {
    const layer = sheet("level", width, height);
    const fade = layer.createRadialGradient(x, y, Math.max(radiusOf(level), 0), x, y, radiusOf(level + 1));
    fade.addColorStop(0, "#000f");
    fade.addColorStop(1, "#0000");
    layer.fillStyle = fade;
    layer.fillRect(0, 0, width, height);
    layer.globalCompositeOperation = "source-in";
    layer.drawImage(levels[level], 0, 0, width, height);
    pen.drawImage(layer.canvas, 0, 0);
  }
}

function drawScanpath(viewer, point, colour) {
  pen.beginPath();
  for (let row = Math.max(gaze.firstRows[viewer], point.row - 3); row <= point.row; row++) {
    for (const { x, y } of [pointOf(row, 0), row < point.row ? pointOf(row, 1) : point]) {
      pen.lineTo(x * picture.width, y * picture.height);
    }
  }
  outline("#fff", 1.2);
  ring(point, picture.width / data.widthDeg);
  outline("#fff", 5);
  [pen.strokeStyle, pen.lineWidth] = [colour, 3 * devicePixelRatio];
  pen.stroke();
}

function drawAgreement(canvas) {
  const chart = canvas.getContext("2d"), { width, height } = canvas, { values, stepMs } = data.agreement;
  const per = Math.ceil(2 * values.length / width), curve = [];
  for (let i = 0; i < values.length; i += per) {
    const known = values.subarray(i, i + per).filter(Number.isFinite);
    if (known.length) curve.push([i * stepMs / data.durationMs * width, known.reduce((a, b) => a + b) / known.length]);
  }
  const top = [0.2, 0.4, 0.6, 1].find((limit) => curve.every(([, share]) => share <= limit));
  const yOf = (share) => height * (1 - 0.97 * share / top);
  chart.fillStyle = "#1e2734";
  chart.fillRect(0, 0, width, height);
  chart.fillStyle = "#384559";
  chart.fillRect(0, yOf(top / 2), width, 1);
  if (curve.length) {
    chart.moveTo(curve[0][0], height);
    for (const [x, share] of [...curve, [width, curve.at(-1)[1]], [width, 0]]) chart.lineTo(x, yOf(share));
    chart.fillStyle = "#56b4e9aa";
    chart.fill();
  }
  chart.fillStyle = "#ffc04d";
  if (data.cutsMs.length < width / 12) {  // any more would hide the curve
    for (const ms of data.cutsMs) chart.fillRect(ms / data.durationMs * width, 0, devicePixelRatio, height);
  }
  [chart.fillStyle, chart.font, chart.textAlign] = ["#c5cedb", `${11 * devicePixelRatio}px system-ui, sans-serif`, "right"];
  chart.fillText(`${100 * top}% agree`, width - 4, 13 * devicePixelRatio);
  chart.fillText(`${50 * top}%`, width - 4, yOf(top / 2) - 3);
}
