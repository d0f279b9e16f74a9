// Everything from the class goes in as text, except view.html, which the grader has sanitised.
const $ = (id) => document.getElementById(id);
const STATES = { unmarked: "·", changed: "changed", held: "held", disputed: "≠", none: "–" };
let around = { items: [], queues: [] }; // the queue, and everyone's progress
let view = null; // the answer on the screen

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}
const tableRow = (tag, ...cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));
const rounded = (number) => String(Math.round(number * 100) / 100);
const isShown = (item) => item.alias === view?.alias && item.question === view.question;

function say(text, isBad = false) {
  Object.assign($("status"), { textContent: text, className: isBad ? "bad" : "" });
}

function listed() {
  const wanted = $("find").value.trim().toLowerCase();
  return around.items.filter((item) => `${item.name} ${item.also}`.toLowerCase().includes(wanted));
}

function drawAround() {
  $("title").textContent = around.title;
  document.title = `Marking: ${around.title}`;
  $("present").textContent = around.present.length ? `Also here: ${around.present.join(", ")}` : "";
  $("warning").textContent = around.warning;
  if (document.activeElement !== $("queue")) {
    const groups = new Map();
    for (const { id, label, group, left } of around.queues) {
      if (!groups.has(group)) groups.set(group, make("optgroup", { label: group }));
      groups.get(group).append(new Option(left === null ? label : `${label}: ${left} left`, id));
    }
    $("queue").replaceChildren(...groups.values());
    $("queue").value = around.queue;
  }
  drawItems();
  $("progress").replaceChildren(
    tableRow("th", "Question", "Left", "Disputed", "Marked, and the mean mark"),
    ...around.progress.map(({ question, left, disputed, markers }) => {
      const each = markers.map((m) => make("div", {}, `${m.marker}: ${m.count}, mean ${m.mean ?? "–"}`));
      return tableRow("td", question, left, disputed, make("div", {}, ...each));
    }),
  );
  drawNotices();
}

function drawItems() {
  const rows = listed().map((item) => {
    const name = item.question === around.queue.split(" ").pop() ? item.name : `${item.question} ${item.name}`;
    const standing = item.score === null ? (STATES[item.state] ?? "·") : rounded(item.score);
    const note = item.seat ? `✎ ${item.seat}` : item.draft ? "draft" : standing;
    const row = make("div", { title: item.name, onclick: () => goTo(item) }, make("span", {}, name), make("span", {}, note));
    if (isShown(item)) row.setAttribute("aria-current", "true");
    return row;
  });
  $("items").replaceChildren(...rows);
}

function drawNotices() {
  if (!view) return;
  const item = around.items.find(isShown);
  const notices = [
    view.why && view.why[0].toUpperCase() + view.why.slice(1),
    ...view.requests.map((reason) => `A regrade is requested: ${reason}`),
    view.draft && "Your draft is back. It counts once you save it." +
      (view.draft.twin !== view.twin ? " The answer has changed since, so read it again."
        : String(view.draft.seen) !== String(view.seen) ? ` Since you began it, ${view.history[0]?.by ?? "someone"} ${view.history[0]?.what ?? "marked it"}.` : ""),
    view.reports.length && "A PDF was handed in too. It follows the answer.",
    item?.seat && `${item.seat} has this answer open too.`,
    around.twin && around.twin !== view.twin &&
      "This answer has been graded again since you opened it. A mark given now is for what you see here.",
  ];
  $("notices").replaceChildren(...notices.filter(Boolean).map((text) => make("div", { className: "notice" }, text)));
}

const numbered = (lines) =>
  lines.length ? `(ticked ${lines.map((line) => view.rubric.findIndex(([text]) => text === line) + 1).join(", ")})` : "";

function drawView(withOthers) {
  $("panel").hidden = !view;
  $("name").textContent = view?.name ?? "Nothing is waiting in this queue.";
  $("question").textContent = view?.title ?? "";
  $("reports").replaceChildren();
  $("main").scrollTop = 0;
  if (!view) return drawRest(withOthers);
  const wasOpen = $("answer").querySelector(".prompt")?.open;
  $("answer").innerHTML = view.html;
  $("answer").querySelector(".prompt")?.toggleAttribute("open", Boolean(wasOpen));
  view.reports.forEach(drawReport);
  $("rubric").replaceChildren(
    ...view.rubric.map(([line, points], n) =>
      make("label", {}, make("kbd", { ariaHidden: "true" }, n < 9 ? n + 1 : ""),
        make("input", { type: "checkbox", value: line }), make("span", {}, line), make("b", {}, rounded(points)))),
  );
  $("offers").replaceChildren(
    ...view.offers.map(({ by, score, form }) =>
      make("button", { onclick: () => (fill(form), edited(), $("main").focus()) },
        make("b", {}, `Use ${by}'s ${rounded(score)}`), " ", `${numbered(form.ticked)} ${form.comment}`)),
  );
  $("comment-label").textContent = view.is_written ? "Comment" : "Reason, which the student sees";
  $("reuse").replaceChildren(new Option("Reuse a comment…", ""), ...view.comments.map((text) => new Option(text.slice(0, 120), text)));
  $("reuse").hidden = !view.comments.length;
  $("show-values").hidden = !view.is_written;
  $("withdraw").hidden = !view.can_withdraw;
  $("twins-row").hidden = !view.twins;
  $("twins").checked = view.is_written && !view.requests.length;
  $("twins-text").textContent = `Also mark ${view.twins} identical answer${view.twins > 1 ? "s" : ""}`;
  $("history-fold").hidden = !view.history.length;
  $("history").replaceChildren(
    ...view.history.map(({ by, at, what, why, answer }) =>
      make("div", {}, make("b", {}, by), ` ${what} `, make("span", { className: "quiet" }, at), why ? `\n${why}` : "",
        answer === undefined ? "" : make("details", {}, make("summary", {}, "For an earlier answer"), answer))),
  );
}

function drawRest(withOthers) {
  $("notices").replaceChildren();
  const waiting = around.queues.filter(({ id, left }) => left && id !== around.queue && !id.startsWith("second "));
  const text = withOthers ? `Other markers have the last ${withOthers} open.` : "Choose an answer on the left to see it again.";
  $("answer").replaceChildren(
    make("p", {}, text),
    ...waiting.map(({ id, label, left }) => make("p", {}, make("button", { onclick: () => chooseQueue(id) }, `${label}: ${left} left`))),
    ...around.elsewhere.map((text) => make("div", { className: "notice" }, text)),
  );
}

// A report's pages are drawn by the server, each when it comes near the screen.
function drawReport({ file, name }) {
  const section = make("section", {}, make("h2", {}, name));
  const addPage = (page) => {
    const picture = section.appendChild(make("img", { alt: `Page ${page + 1}` }));
    const watcher = new IntersectionObserver(async ([{ isIntersecting }]) => {
      if (!isIntersecting) return;
      watcher.disconnect();
      try {
        const drawn = await call("pdf", { file, page });
        Object.assign(picture, { src: drawn.picture, alt: `Page ${page + 1} of ${drawn.pages}. ${drawn.text}` });
        if (page + 1 < drawn.pages) addPage(page + 1);
      } catch (error) {
        picture.replaceWith(make("div", { className: "notice" }, error.message));
      }
    }, { root: $("main"), rootMargin: "900px" });
    watcher.observe(picture);
  };
  $("reports").append(section);
  addPage(0);
}

const boxes = () => [...$("rubric").querySelectorAll("input")];

function entered() {
  const ticked = boxes().filter((box) => box.checked).map((box) => box.value);
  return { typed: $("typed").value, ticked, comment: $("comment").value };
}

function fill(form) {
  for (const box of boxes()) box.checked = form.ticked.includes(box.value);
  $("typed").value = form.typed;
  $("comment").value = form.comment;
  drawSum();
}

function drawSum() {
  const { typed, ticked } = entered();
  const sum = view.rubric.reduce((total, [line, points]) => total + (ticked.includes(line) ? points : 0), 0);
  const given = ["automatic", "blank"].includes(view.state) ? rounded(view.score) : "";
  $("typed").placeholder = ticked.length ? rounded(sum) : given;
  $("out-of").textContent = `of ${rounded(view.points)}` + (typed && ticked.length ? `; the lines make ${rounded(sum)}` : "");
}
