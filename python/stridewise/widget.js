// A figure in a Python notebook. `web/page/notebook.js` comes before this, and brings it to life.

// The kernel answers once it is idle. With no kernel, nothing answers, and the picture stays.
function askForPage(model) {
  window.stridewisePage ??= Promise.withResolvers();
  const page = window.stridewisePage;
  if (!page.askedAt || performance.now() - page.askedAt > 10_000) {
    page.askedAt = performance.now();
    model.on("msg:custom", (_, [bytes]) => {
      page.askedAt = Infinity;
      page.resolve(new TextDecoder().decode(bytes));
    });
    model.send({});
  }
  return page.promise;
}

function render({ model, el }) {
  const { link, svg, summary } = model.get("answer");
  const figure = document.createElement("div");
  figure.className = "stridewise-figure";
  figure.style.cssText = "position:relative;max-width:720px";
  figure.dataset.link = link;
  const picture = new Image();
  Object.assign(picture, { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt: summary });
  picture.style.maxWidth = "100%";
  figure.append(picture);
  el.append(figure);
  stridewiseWatcher().watch(figure, askForPage(model));
}

export default { render };
