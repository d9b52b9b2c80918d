// Sends the page's forms without leaving it, and follows an answer as it is written. The page also works without this.
const turns = document.getElementById("turns");
const asking = document.getElementById("asking");
const problem = document.getElementById("problem");
const POLL_MILLISECONDS = { running: 400, waiting: 3000 };
const OFFLINE = "The assistant can't be reached just now. Check your connection.";
const drawn = new Map();
let queue = Promise.resolve();
let timer;
let isAsking = false;

function say(words) {
  problem.textContent = words;
  problem.hidden = !words;
}

// Requests go one at a time, so that an older reply never overwrites a newer one. It gives the reply's status.
function request(query, body) {
  queue = queue.then(async () => {
    try {
      const response = await fetch(query, { method: body ? "POST" : "GET", body, headers: { "X-Toolglass-Turns": "1" } });
      const text = await response.text();
      if (!response.ok) say(response.headers.get("content-type")?.startsWith("text/plain") ? text : OFFLINE);
      else if (body || problem.textContent === OFFLINE) say("");
      if (response.ok) draw(text);
      return response.status;
    } catch {
      say(OFFLINE);
      return 0;
    }
  });
  return queue;
}

function draw(html) {
  const wasAtEnd = innerHeight + scrollY > document.documentElement.scrollHeight - 80;
  const focused = document.activeElement?.id;
  const template = document.createElement("template");
  template.innerHTML = html;
  for (const turn of [...template.content.children]) {
    const old = document.getElementById(turn.id);
    if (old && drawn.get(turn.id) === turn.outerHTML) continue;
    drawn.set(turn.id, turn.outerHTML);
    if (old?.querySelector(".steps[open]")) turn.querySelector(".steps")?.setAttribute("open", "");
    const typed = old?.querySelector("[name=text]")?.value;
    if (typed && !old.dataset.isSent) Object.assign(turn.querySelector("[name=text]") ?? {}, { value: typed });
    if (old) old.replaceWith(turn);
    else turns.append(turn);
    if (old?.dataset.state !== "ended" && turn.dataset.state !== "running") {
      document.getElementById("status").textContent = turn.querySelector(".tg-prose, .rv-warning, .rv-faint")?.textContent ?? "";
    }
    // A long answer is read from its start, so the page scrolls no further than to its question.
    if (!old || (wasAtEnd && turn === turns.lastElementChild)) turn.scrollIntoView();
    if (asking.elements.c.value !== turn.dataset.conversation) history.replaceState(null, "", `?c=${turn.dataset.conversation}`);
    asking.elements.c.value = turn.dataset.conversation;
    document.getElementById("examples")?.remove();
    document.getElementById("new").hidden = false;
  }
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

function follow() {
  clearTimeout(timer);
  const last = turns.lastElementChild?.dataset;
  if (!POLL_MILLISECONDS[last?.state]) return;
  timer = setTimeout(async () => {
    if ((await request(`?c=${last.conversation}&turn=${last.seq}`)) !== 404) follow();
  }, POLL_MILLISECONDS[last.state]);
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  const body = new URLSearchParams(new FormData(form, event.submitter));
  const isQuestion = body.has("question");
  if (isQuestion && isAsking) return;
  if (isQuestion) isAsking = true;
  if (body.has("text")) form.closest(".turn").dataset.isSent = "true";
  const typed = asking.elements.question.value;
  const status = await request("", body);
  if (isQuestion) isAsking = false;
  if (status === 200 && form === asking && asking.elements.question.value === typed) asking.elements.question.value = "";
  follow();
});

asking.elements.question.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  asking.requestSubmit();
});

turns.lastElementChild?.scrollIntoView();
follow();
