// Covers JupyterLab with a deck's stills, runs the lesson beneath, and lays each explorer over its still.
(() => {
  const STYLE = `
    #coursekit-deck { position: fixed; inset: 0; width: 100%; height: 100%; border: 0; z-index: 900; background: #fff; }
    .coursekit-live { position: fixed; z-index: 901; width: 880px; transform-origin: 0 0; background: var(--jp-layout-color0); }
    .coursekit-live:not(.shown), .coursekit-live:not(:has(.coursekit-stage img)) { visibility: hidden; }
    .coursekit-live :is(.jp-OutputPrompt, .jp-OutputArea-promptOverlay, .coursekit-title) { display: none; }
    #coursekit-status, #coursekit-resume { position: fixed; z-index: 902; font: 16px Arial, sans-serif; }
    #coursekit-status { left: 16px; bottom: 8px; padding: 0 4px; color: #555; background: #fff; }
    #coursekit-resume { right: 40px; bottom: 40px; padding: 10px 16px; cursor: pointer; }`;
  const CLICKER_KEYS = ["PageUp", "PageDown", "Escape"];

  function add(tag, properties) {
    return document.body.appendChild(Object.assign(document.createElement(tag), properties));
  }

  async function openDeck(app, path) {
    const { content } = await app.serviceManager.contents.get(path, { type: "file", format: "text", content: true });
    const frame = add("iframe", { id: "coursekit-deck", title: "Slides", srcdoc: content });
    await new Promise((loaded) => (frame.onload = loaded));
    return frame;
  }

  // A second view of the cell's output, as JupyterLab's own "Create New View" makes.
  function liveView(cell) {
    const box = add("div", { className: "coursekit-live" });
    const view = cell.cloneOutputArea();
    view.constructor.attach(view, box);
    return box;
  }

  async function present(app, paths) {
    add("style", { textContent: STYLE });
    const frame = await openDeck(app, paths.deck);
    const deck = frame.contentWindow;
    const status = add("div", { id: "coursekit-status", role: "status", textContent: "Starting the explorers…" });
    const resume = add("button", { id: "coursekit-resume", textContent: "Back to the slides", hidden: true });
    const views = new Map(); // from each still

    function place() {
      for (const [still, box] of views) {
        const isShown = !frame.hidden && deck.getComputedStyle(still).visibility === "visible";
        const isLive = Boolean(box.querySelector(".coursekit-stage img"));
        box.classList.toggle("shown", isShown);
        still.style.opacity = isLive ? 0 : 1;
        if (!isShown || !isLive) continue;
        // The scale only shrinks, so that a caption of changing length does not shake the controls.
        box.tallest = Math.max(box.tallest ?? 0, box.offsetHeight);
        const room = still.getBoundingClientRect();
        const scale = Math.min(room.width / box.offsetWidth, room.height / box.tallest);
        const left = room.left + (room.width - scale * box.offsetWidth) / 2;
        Object.assign(box.style, { left: `${left}px`, top: `${room.top}px`, scale });
      }
    }

    function showDeck(wanted) {
      frame.hidden = status.hidden = !wanted;
      resume.hidden = wanted;
      document.getElementById("main").inert = wanted; // or a stray key would edit the lesson
      if (wanted) deck.focus();
      place();
    }

    deck.addEventListener("slidechange", () => (place(), frame.hidden || deck.focus()));
    deck.addEventListener("keydown", (event) => event.key === "Escape" && showDeck(false));
    resume.onclick = () => showDeck(true);
    // The frame would swallow a drag that leaves the explorer.
    addEventListener("pointerdown", () => (frame.style.pointerEvents = "none"), true);
    for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => (frame.style.pointerEvents = ""), true);
    // A control keeps its own keys, but a clicker must always work.
    addEventListener("keydown", (event) => {
      const inControl = event.target.closest(".coursekit-live :is(input, textarea, select, button, [tabindex], [contenteditable])");
      if (frame.hidden || event.key === "Tab" || (inControl && !CLICKER_KEYS.includes(event.key))) return;
      event.stopPropagation();
      if (event.key === "Escape") showDeck(false);
      else deck.onKey(event);
    }, true);

    await app.restored;
    const lesson = await app.commands.execute("docmanager:open", { path: paths.lesson });
    showDeck(true);
    await lesson.context.ready;
    await lesson.sessionContext.ready;
    for (const still of deck.document.querySelectorAll(".explorer")) {
      const cell = lesson.content.widgets.find((each) => each.model.getMetadata("name") === still.dataset.cell);
      views.set(still, liveView(cell));
      new ResizeObserver(place).observe(views.get(still));
    }
    app.shell.activateById(lesson.id);
    const ran = await app.commands.execute("notebook:run-all-cells", { widgetId: lesson.id, activate: false });
    status.textContent = ran ? "" : "The lesson stopped with an error, so some explorers are stills. Esc shows it.";
    document.body.dataset.lecture = ran ? "live" : "failed";
  }

  const plugin = {
    id: "coursekit-lecture:present",
    autoStart: true,
    activate(app) {
      present(app, JSON.parse(document.getElementById("jupyter-config-data").textContent).lecture);
    },
  };
  // What JupyterLab asks of a prebuilt extension. This one imports nothing, so it needs no build.
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB["coursekit-lecture"] = { init() {}, get: () => () => ({ __esModule: true, default: plugin }) };
})();
