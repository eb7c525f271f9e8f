// Starts the visualizer, keeps the address in step with the view, and tells a notebook that has
// framed this page how tall it is.

import load, { start } from "./visualizer.js";

const canvas = document.querySelector("canvas");
const status = document.getElementById("status");
const readout = document.getElementById("readout");
// A notebook's script says so in the query, along with its theme.
const notebookTheme = new URLSearchParams(location.search).get("notebook");
const isStandalone = notebookTheme === null;
const prefers = (query) => matchMedia(`(prefers-${query})`).matches;

function tellNotebook(message) {
  if (!isStandalone) window.parent.postMessage(message, location.origin);
}

// eframe asks for every animation frame, even with nothing to paint. So once nothing has happened
// for a second, its request is held back until something does.
const requestFrame = window.requestAnimationFrame.bind(window);
let lastActivity = performance.now();
let held = [];
window.requestAnimationFrame = (callback) => {
  if (performance.now() - lastActivity < 1000) return requestFrame(callback);
  held.push(callback);
  return 0;
};
function wake() {
  lastActivity = performance.now();
  held.splice(0).forEach((callback) => requestFrame(callback));
}
const inputs = `pointerdown pointermove pointerup mouseout touchstart touchmove touchend wheel keydown
  keyup input paste cut copy compositionend focus blur resize hashchange visibilitychange`;
for (const name of inputs.split(/\s+/)) addEventListener(name, wake, { capture: true, passive: true });

// eframe keeps the other keys that it uses from scrolling the notebook, but not these.
canvas.addEventListener("keydown", (event) => {
  if (["Home", "End"].includes(event.key)) event.preventDefault();
});

let newLink = location.hash.slice(1);
addEventListener("hashchange", () => (newLink = location.hash.slice(1)));

let toldHeight = 0;
const host = {
  canvas,
  isStandalone,
  address: location.origin + location.pathname,
  isDark: isStandalone ? prefers("color-scheme: dark") : notebookTheme === "dark",
  reducesMotion: prefers("reduced-motion: reduce"),
  takeLink() {
    const link = newLink;
    newLink = "";
    return link;
  },
  drew(height, left, top, words) {
    wake();
    if (!status.hidden) status.hidden = true;
    if (readout.textContent !== words) readout.textContent = words;
    canvas.dataset.corner = `${left} ${top}`;
    if (height !== toldHeight) tellNotebook({ height: Math.ceil((toldHeight = height)) });
  },
  edited(link) {
    history.replaceState(null, "", `#${link}`);
    tellNotebook({ link });
  },
  save(svg) {
    const href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
    Object.assign(document.createElement("a"), { href, download: "stridewise.svg" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 10_000);
  },
};

function giveUp(words) {
  const again = Object.assign(document.createElement("a"), { href: host.address });
  again.textContent = "Start again.";
  status.replaceChildren(`${words} `, again);
  status.hidden = false;
  canvas.remove();
}

// WebAssembly cannot go on after a panic, or after running out of memory.
addEventListener("error", ({ error }) => {
  if (error instanceof WebAssembly.RuntimeError) giveUp("The visualizer could not draw this.");
});

function takeFiles(running) {
  const take = async ({ dataTransfer }) => {
    const [file] = dataTransfer.files;
    if (!file) return;
    const fits = file.size <= running.maxFileBytes;
    running.openFile(file.name, fits ? new Uint8Array(await file.arrayBuffer()) : undefined);
    wake();
  };
  addEventListener("drop", take, { capture: true });
}

try {
  await load();
  takeFiles(await start(host));
  if (isStandalone) canvas.focus();
} catch (error) {
  giveUp(`The visualizer could not start. It needs WebAssembly and WebGL. (${error})`);
}
