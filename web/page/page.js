// Starts the visualizer, keeps the address in step with the figure, and tells a notebook that
// has framed this page how tall it is.

import load, { start } from "./visualizer.js";

const isStandalone = window.parent === window;
const canvas = document.querySelector("canvas");
document.body.classList.toggle("standalone", isStandalone);

function tellNotebook(message) {
  if (!isStandalone) window.parent.postMessage(message, location.origin);
}

const host = {
  canvas,
  isStandalone,
  link: location.hash.slice(1),
  reducesMotion: matchMedia("(prefers-reduced-motion: reduce)").matches,
  drew(height, readout) {
    canvas.style.height = `${Math.ceil(height)}px`;
    document.getElementById("readout").textContent = readout;
    tellNotebook({ height: Math.ceil(height) });
  },
  edited(link) {
    history.replaceState(null, "", `#${link}`);
    tellNotebook({ link });
  },
};

addEventListener("hashchange", () => location.reload());

try {
  await load();
  await start(host);
} catch (error) {
  const problem = document.getElementById("problem");
  problem.textContent = `The visualizer could not start. It needs WebAssembly and WebGL. (${error})`;
  problem.hidden = false;
  canvas.remove();
}
