// Turns each failure's pictures into a viewer. All its panes share one zoom and one centre.
"use strict";

const MOST_ZOOM = 128, GRID_ZOOM = 12, GAP = 8, FLICKER_MS = 450, READY_AT_ONCE = 12;

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function pixelsOf(image) {
  const context = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext("2d");
  context.drawImage(image, 0, 0);
  return context.getImageData(0, 0, image.naturalWidth, image.naturalHeight);
}

class Viewer {
  constructor(box) {
    this.images = [...box.querySelectorAll("img")];
    this.size = ["naturalWidth", "naturalHeight"].map(side => Math.max(...this.images.map(image => image[side])));
    this.flickers = 0;
    box.replaceChildren();
    const tools = add(box, "div", { className: "tools" });
    const views = this.images.length > 1 ? ["side by side", "slider", "flicker", "diff"] : [];
    this.tabs = views.map(view => add(tools, "button", { textContent: view, onclick: () => this.show(view) }));
    this.slider = add(tools, "input", { type: "range", step: "any", ariaLabel: "split", oninput: () => this.draw() });
    add(tools, "span", { className: "gap" });
    const actions = { "−": () => this.zoomBy(0.5), "+": () => this.zoomBy(2), fit: () => this.fit() };
    if (views.length) actions["next difference"] = () => this.seek();
    for (const [textContent, onclick] of Object.entries(actions)) add(tools, "button", { textContent, onclick });
    this.canvas = add(box, "canvas");
    this.readout = add(box, "output", { value: "Drag to move. Double-click, or scroll with Ctrl, to zoom." });
    this.listen();
    this.show("side by side");
  }

  listen() {
    this.canvas.onpointerdown = event => this.canvas.setPointerCapture(event.pointerId);
    this.canvas.onpointermove = event => {
      if (event.buttons) {
        this.centre = [this.centre[0] - event.movementX / this.zoom, this.centre[1] - event.movementY / this.zoom];
        this.isFitted = false;
      }
      this.point(this.placeOf(event).map(Math.floor));
    };
    this.canvas.ondblclick = event => this.zoomBy(4, this.placeOf(event));
    this.canvas.onwheel = event => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoomBy(event.deltaY < 0 ? 1.25 : 0.8, this.placeOf(event));
    };
    this.isFitted = true;
    addEventListener("resize", () => this.show(this.view));
  }

  show(view) {
    this.view = view;
    for (const tab of this.tabs) tab.ariaPressed = String(tab.textContent === view);
    this.slider.hidden = view !== "slider";
    clearInterval(this.timer);
    if (view === "flicker") this.timer = setInterval(() => { this.flickers++; this.draw(); }, FLICKER_MS);
    const count = view === "side by side" ? this.images.length : 1;
    const width = (this.canvas.clientWidth - GAP * (count - 1)) / count;
    this.pane = [width, Math.round(Math.max(160, Math.min(width * this.size[1] / this.size[0], innerHeight * 0.7)))];
    this.canvas.style.height = `${this.pane[1]}px`;
    this.canvas.width = this.canvas.clientWidth * devicePixelRatio;
    this.canvas.height = this.pane[1] * devicePixelRatio;
    this.isFitted ? this.fit() : this.draw();
  }

  fit() {
    this.zoom = Math.min(this.pane[0] / this.size[0], this.pane[1] / this.size[1]);
    this.centre = this.size.map(side => side / 2);
    this.isFitted = true;
    this.draw();
  }

  zoomBy(factor, fixed = this.centre) {
    const zoom = Math.max(0.01, Math.min(MOST_ZOOM, this.zoom * factor));
    this.centre = this.centre.map((at, axis) => fixed[axis] + (at - fixed[axis]) * this.zoom / zoom);
    [this.zoom, this.isFitted] = [zoom, false];
    this.draw();
  }

  // The diff marks a pixel with full red, which its greys and blues never have.
  seek() {
    const { data, width } = this.pixels(2), count = data.length / 4, from = this.sought ?? -1;
    for (let step = 1; step <= count; step++) {
      const index = (from + step) % count;
      if (data[4 * index] !== 255) continue;
      const pixel = [index % width, Math.floor(index / width)];
      [this.sought, this.centre, this.isFitted] = [index, pixel.map(at => at + 0.5), false];
      this.zoom = Math.max(this.zoom, 2 * GRID_ZOOM);
      return this.point(pixel);
    }
  }

  pixels(index) {
    return ((this.read ??= [])[index] ??= pixelsOf(this.images[index]));
  }

  placeOf(event) {
    const inPane = [event.offsetX % (this.pane[0] + GAP), event.offsetY];
    return inPane.map((at, axis) => this.centre[axis] + (at - this.pane[axis] / 2) / this.zoom);
  }

  point([x, y]) {
    const colours = this.images.slice(0, 2).map((image, index) => {
      const { data, width, height } = this.pixels(index), at = 4 * (y * width + x);
      return `${image.alt} ${x >= 0 && y >= 0 && x < width && y < height ? data.slice(at, at + 4).join(", ") : "-"}`;
    });
    this.readout.value = [`pixel ${x},${y}`, ...colours].join("     ");
    this.pointed = [x, y];
    this.draw();
  }

  draw() {
    const context = this.canvas.getContext("2d"), [old, fresh, diff] = this.images, [width, height] = this.pane;
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    context.fillStyle = getComputedStyle(this.canvas.closest("section")).backgroundColor;
    if (this.view === "side by side") {
      this.images.forEach((image, index) => {
        this.paint(context, image, index * (width + GAP), 0, width);
        context.fillRect(index * (width + GAP) + width, 0, GAP, height);
      });
    } else if (this.view === "slider") {
      const split = width * this.slider.value / 100;
      this.paint(context, old, 0, 0, split);
      this.paint(context, fresh, 0, split, width);
      context.fillRect(split - 1, 0, 2, height);
    } else {
      this.paint(context, this.view === "diff" ? diff : this.images[this.flickers % 2], 0, 0, width);
    }
  }

  // Paints the part of a pane from `start` to `end`.
  paint(context, image, left, start, end) {
    const { zoom, pane } = this, [x, y] = this.centre.map((at, axis) => pane[axis] / 2 - at * zoom);
    context.save();
    context.translate(left, 0);
    context.beginPath();
    context.rect(start, 0, end - start, pane[1]);
    context.clip();
    context.imageSmoothingEnabled = zoom < 1;
    context.drawImage(image, x, y, image.naturalWidth * zoom, image.naturalHeight * zoom);
    if (zoom >= GRID_ZOOM) {
      context.fillStyle = "#8886";
      for (let at = x % zoom; at < pane[0]; at += zoom) context.fillRect(at, 0, 1, pane[1]);
      for (let at = y % zoom; at < pane[1]; at += zoom) context.fillRect(0, at, pane[0], 1);
      context.strokeStyle = "#fff";
      context.lineWidth = 2;
      if (this.pointed) context.strokeRect(x + this.pointed[0] * zoom, y + this.pointed[1] * zoom, zoom, zoom);
    }
    context.font = "13px system-ui, sans-serif";
    context.fillStyle = "#000b";
    context.fillRect(start, 0, context.measureText(image.alt).width + 16, 22);
    context.fillStyle = "#fff";
    context.fillText(image.alt, start + 8, 15);
    context.restore();
  }
}

// Later viewers are made as they come near the screen, so that a report with hundreds of failures opens at once.
addEventListener("load", () => {
  const observer = new IntersectionObserver(entries => {
    for (const { target } of entries.filter(entry => entry.isIntersecting)) {
      observer.unobserve(target);
      new Viewer(target);
    }
  }, { rootMargin: "1500px" });
  document.querySelectorAll(".pictures").forEach((box, index) => {
    index < READY_AT_ONCE ? new Viewer(box) : observer.observe(box);
  });
});
