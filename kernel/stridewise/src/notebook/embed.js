// Lays the visualizer over each picture once it answers. Jupyter serves it from our kernel's
// folder, and our own site says where it is. Anywhere else, the picture stays.
(() => {
  const config = document.getElementById("jupyter-config-data");
  const page = config
    ? `${JSON.parse(config.textContent).baseUrl}kernelspecs/stridewise/index.html`
    : document.body.dataset.stridewiseVisualizer;
  if (!page) return;

  for (const figure of document.querySelectorAll(".stridewise-figure:not([data-watched])")) {
    figure.dataset.watched = "";
    const picture = figure.querySelector("img");
    const frame = document.createElement("iframe");
    frame.title = picture.alt;

    const listen = ({ source, data }) => {
      if (source !== frame.contentWindow) return;
      if (data.link) figure.dataset.link = data.link;
      if (data.height) {
        figure.style.height = `${data.height}px`;
        frame.style.opacity = 1;
        picture.style.visibility = "hidden";
      }
    };

    // A browser allows only 16 WebGL canvases, so only figures in sight are live.
    new IntersectionObserver((changes) => {
      frame.remove();
      removeEventListener("message", listen);
      picture.style.visibility = "";
      if (!changes.at(-1).isIntersecting) return;
      frame.style.cssText = "position:absolute;inset:0;width:100%;height:100%;border:0;opacity:0";
      const theme = document.body.dataset.jpThemeLight === "false" ? "dark" : "light";
      frame.src = `${page}?notebook=${theme}#${figure.dataset.link}`;
      addEventListener("message", listen);
      figure.append(frame);
    }).observe(figure);
  }
})();
