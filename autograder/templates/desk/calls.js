// Calls go to the server that sent this page or, in a notebook, through the widget around it.
const inNotebook = location.href === "about:srcdoc";
const randomId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");
const visitor = { ...JSON.parse(sessionStorage.getItem("desk") ?? "{}"), tab: randomId() };
const awaited = new Map();

addEventListener("message", ({ source, data }) => {
  if (source !== parent || !awaited.has(data.id)) return;
  awaited.get(data.id)(data.reply);
  awaited.delete(data.id);
});

function throughNotebook(request) {
  return new Promise((resolve, reject) => {
    awaited.set(request.id, resolve);
    parent.postMessage(request, "*");
    setTimeout(reject, 30000);
  });
}

async function call(method, given = {}) {
  const request = { id: randomId(), method, visitor, with: given };
  const body = JSON.stringify(request);
  // A draft must arrive even if the tab is closing. Browsers allow that for small requests.
  const options = { method: "POST", body, keepalive: body.length < 15000 };
  const sent = inNotebook ? throughNotebook(request) : fetch(location.href, options).then((r) => r.json());
  const reply = await sent.catch(() => ({
    error: "The desk does not answer, so this is not saved. Is its command or notebook still running?",
  }));
  if (reply.error) throw new Error(reply.error);
  return reply;
}

function remember(changes) {
  const { tab, ...kept } = Object.assign(visitor, changes);
  sessionStorage.setItem("desk", JSON.stringify(kept));
}
