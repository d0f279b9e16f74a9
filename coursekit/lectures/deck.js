// Steps through the slides, and keeps the speaker's window beside them.
const slides = [...document.querySelectorAll(".slide")];
const SIZES = [[34, 28], [30, 28], [30, 26], [30, 24], [30, 22], [30, 20], [30, 18]]; // text, listings
let [at, step] = [0, 0];
let typedNumber = "";
let speaker = null;
let started = null; // when the first slide was left

const stepsOf = (index) => [...slides[index].querySelectorAll(".step")];

function show(index, upTo = 0) {
  at = Math.max(0, Math.min(index, slides.length - 1));
  step = Math.min(upTo, stepsOf(at).length - 1);
  slides.forEach((slide, i) => slide.classList.toggle("current", i === at));
  stepsOf(at).forEach((each, i) => each.classList.toggle("later", i > step));
  if (at > 0) started ??= Date.now();
  top.history.replaceState(top.history.state, "", `${top.location.href.split("#")[0]}#${at + 1}`);
  drawNotes();
  dispatchEvent(new Event("slidechange"));
}

function next() {
  if (step < stepsOf(at).length - 1) show(at, step + 1);
  else if (at < slides.length - 1) show(at + 1);
}

function back() {
  if (step > 0) show(at, step - 1);
  else if (at > 0) show(at - 1, Infinity);
}

function blank() {
  document.documentElement.classList.toggle("blank");
  dispatchEvent(new Event("slidechange"));
}

function fullScreen() {
  if (top.document.fullscreenElement) top.document.exitFullscreen();
  else top.document.documentElement.requestFullscreen();
}

function openNotes() {
  speaker = open("", "coursekit-notes", "width=720,height=560");
  if (!speaker) return;
  speaker.document.title = "Speaker's notes";
  speaker.document.body.style = "font: 22px/1.4 Arial, sans-serif; margin: 24px";
  speaker.document.head.append(document.getElementById("MJX-SVG-styles").cloneNode(true));
  speaker.onkeydown = onKey;
  drawNotes();
}

function drawNotes() {
  if (!speaker || speaker.closed) return;
  const minutes = slides.map((slide) => Number(slide.dataset.minutes));
  const sum = (list) => Math.round(list.reduce((a, b) => a + b, 0));
  const spent = started ? Math.round(minutes[0] + (Date.now() - started) / 60000) : 0;
  const titleOf = (index) => slides[index]?.querySelector("h2").innerHTML ?? "the end";
  speaker.document.body.innerHTML = `
    <p>Slide ${at + 1} of ${slides.length}, step ${step + 1} of ${stepsOf(at).length}: ${minutes[at]} min.<br>
    Planned for minute ${sum(minutes.slice(0, at))} of ${sum(minutes)}. It is minute ${spent}.</p>
    <h2>${titleOf(at)}</h2>${slides[at].querySelector("aside").innerHTML}
    <p style="color: #666">Next: ${titleOf(at + 1)}</p>`;
}

const KEYS = {
  arrowright: next, arrowdown: next, pagedown: next, " ": next,
  arrowleft: back, arrowup: back, pageup: back,
  home: () => show(0), end: () => show(Infinity, Infinity),
  enter: () => (typedNumber ? show(typedNumber - 1) : next()),
  b: blank, ".": blank, f: fullScreen, n: openNotes,
};

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const action = KEYS[event.key.toLowerCase()];
  if (action) {
    event.preventDefault();
    action();
  }
  typedNumber = /^\d$/.test(event.key) ? typedNumber + event.key : "";
}

function overflows(slide) {
  const room = slide.getBoundingClientRect();
  const content = slide.querySelector(".content");
  const sticksOut = (part) => {
    const box = part.getBoundingClientRect();
    const margin = room.width / 64;
    return box.width > 0 && (box.left < room.left + margin || box.right > room.right - margin
      || box.top < room.top + margin || box.bottom > room.bottom - margin);
  };
  const wide = [...content.querySelectorAll("pre")].some((pre) => pre.scrollWidth > pre.clientWidth);
  return wide || content.scrollHeight > content.clientHeight + 8
    || [...slide.querySelectorAll("h2, .step > *, table, mjx-container > svg")].some(sticksOut);
}

function fitType(slide) {
  for (const [text, listing] of SIZES.slice(slide.querySelector(".figure") ? 1 : 0)) {
    slide.style.setProperty("--text", `${text}px`);
    slide.style.setProperty("--listing", `${listing}px`);
    if (!overflows(slide)) return;
  }
}

function fitWindow() {
  document.body.style.setProperty("--scale", Math.min(innerWidth / 1280, innerHeight / 720));
  dispatchEvent(new Event("slidechange"));
}

const showAddressed = () => show((parseInt(top.location.hash.slice(1)) || 1) - 1);

window.MathJax = {
  tex: { packages: { "[-]": ["noundefined", "noerrors"] } }, // so that a wrong formula is an error
  options: { enableMenu: false },
  startup: {
    async pageReady() {
      await MathJax.startup.defaultPageReady();
      slides.forEach(fitType);
      document.body.dataset.ready = "";
    },
  },
};
addEventListener("keydown", onKey);
addEventListener("resize", fitWindow);
addEventListener("hashchange", showAddressed);
addEventListener("pointerup", (event) => {
  if (event.pointerType === "touch") (event.clientX < innerWidth / 3 ? back : next)();
});
setInterval(drawNotes, 10000);
fitWindow();
showAddressed();
