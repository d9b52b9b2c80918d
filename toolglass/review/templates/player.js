// Plays the markup of player.html, in the app and in a demo's file. The place is kept in the address, as #run.frame.
const KEYS = {
  PageDown: "next", ArrowRight: "next", ArrowDown: "next", " ": "next",
  PageUp: "back", ArrowLeft: "back", ArrowUp: "back", Home: "first", End: "last", Escape: "close",
};
const FRAME_MS = 3500, WORD_MS = 250, LONGEST_FRAME_MS = 15_000;
// Type is made smaller, this far, so that a frame fits. What is still too long scrolls.
const SCALES = [1, 0.9, 0.8];

// Returns a function that stops the player.
function startPlayer(root, close) {
  const find = (selector) => root.querySelector(selector);
  const stage = find(".pl-stage"), runs = [...stage.children];
  const frames = runs.flatMap((run) =>
    [...run.querySelectorAll(".pl-frame")].map((pane, step) => ({ run, pane, step, name: `#${run.dataset.run}.${step}` })));
  const last = frames.length - 1;
  const named = (name) => Math.max(frames.findIndex((each) => each.name === name), 0);
  let place = named(location.hash), timer;

  function show(wanted) {
    root.querySelectorAll("[popover]").forEach((each) => each.togglePopover?.(false));
    frames[place].pane.querySelector("audio")?.pause();
    place = Math.min(Math.max(wanted, 0), last);
    // Only one run is in the page, so that a step takes no longer in a long replay.
    if (stage.children[1] || !frames[place].run.isConnected) stage.replaceChildren(frames[place].run);
    showFrame(frames[place]);
    showControls();
  }

  function showControls() {
    const number = frames[place].run.dataset.run, count = frames[last].run.dataset.run;
    find("[data-does=back]").setAttribute("aria-disabled", place === 0);
    find("[data-does=next]").setAttribute("aria-disabled", place === last && !canScroll(frames[place].pane, 1));
    find("[data-does=play]").textContent = timer ? "Pause" : place === last ? "Play again" : "Play";
    find(".pl-which")?.replaceChildren(number === "0" ? "Questions" : `Question ${number} of ${count}`);
    find(".pl-count").textContent = `${place + 1} of ${frames.length}`;
    find(".pl-progress").style.width = `${(100 * place) / last}%`;
    find(".pl-jump[aria-current]")?.removeAttribute("aria-current");
    find(`#pl-questions [data-run="${number}"]`)?.setAttribute("aria-current", "true");
  }

  function goTo(wanted) {
    show(wanted);
    history.replaceState(history.state, "", frames[place].name);
  }

  // A clicker has no wheel, so a long answer is paged through before it is left.
  function move(direction) {
    const { pane } = frames[place];
    if (canScroll(pane, direction)) pane.scrollBy(0, direction * pane.clientHeight * 0.85);
    else if (frames[place + direction]) goTo(place + direction);
  }

  function pause() {
    timer = clearTimeout(timer);
  }

  function keepPlaying() {
    const { pane } = frames[place];
    const reading = pane.matches(".pl-read-through") ? pane.innerText.split(/\s+/).length * WORD_MS : 0;
    if (place === last && !canScroll(pane, 1)) pause();
    else timer = setTimeout(playNext, Math.min(Math.max(FRAME_MS, reading), LONGEST_FRAME_MS));
    showControls();
  }

  function playNext() {
    move(1);
    keepPlaying();
  }

  const actions = {
    next: () => move(1),
    back: () => move(-1),
    first: () => goTo(0),
    last: () => goTo(last),
    jump: ({ run }) => goTo(named(`#${run}.0`)),
    play() {
      place === last ? goTo(0) : move(1);
      keepPlaying();
    },
    fullScreen: () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen()),
    close: () => close?.(),
  };

  // Whatever the presenter does, such as opening a mark, pauses the playing.
  function act(name, given) {
    const isPause = name === "play" && timer;
    pause();
    if (!isPause) actions[name]?.(given);
    showControls();
  }

  const listening = new AbortController();
  const on = (target, kind, handle) => target.addEventListener(kind, handle, { signal: listening.signal });
  on(root, "click", ({ target }) => {
    const button = target.closest("[data-does], .pl-jump");
    act(button && (button.dataset.does ?? "jump"), button?.dataset);
    if (button?.matches(".pl-jump")) root.focus();
  });
  on(document, "keydown", (event) => {
    const { key, target } = event;
    if (!KEYS[key] || event.ctrlKey || event.altKey || event.metaKey) return;
    if (key === " " && target.matches("button, summary, audio")) return;
    if (["Escape", "ArrowDown", "ArrowUp"].includes(key) && find(":popover-open")) return;
    event.preventDefault();
    act(KEYS[key]);
  });
  on(window, "hashchange", () => location.hash && show(named(location.hash)));
  on(window, "beforeprint", () => stage.replaceChildren(...runs));
  on(window, "afterprint", () => show(place));
  on(window, "resize", () => fit(frames[place]));
  on(find("#pl-questions"), "toggle", ({ newState }) => newState === "open" && find(".pl-jump[aria-current]")?.focus());

  find("[data-does=fullScreen]").hidden = !document.fullscreenEnabled;
  root.dataset.started = "";
  show(place);
  root.focus();
  return () => {
    pause();
    listening.abort();
    runs.forEach((run) => (run.hidden = true));
    stage.replaceChildren(...runs);
  };
}

function showFrame(frame) {
  const { run, pane, step } = frame;
  run.hidden = false;
  run.classList.toggle("pl-asking", step === 0);
  run.querySelectorAll(".pl-now").forEach((each) => (each.hidden = each !== pane));
  const steps = [...run.querySelectorAll(".pl-step")];
  steps.forEach((each, at) => {
    each.hidden = at >= step;
    each.classList.toggle("pl-current", at === step - 1);
  });
  fit(frame);
  pane.scrollTop = 0;
  steps.findLast((each) => !each.hidden)?.scrollIntoView({ block: "nearest" });
  // Of a long result, the part that the answer used matters most.
  const used = pane.querySelector(".rv-quote mark");
  if (used?.getBoundingClientRect().bottom > pane.getBoundingClientRect().bottom) used.scrollIntoView({ block: "center" });
}

function fit({ pane }) {
  for (const scale of SCALES) {
    pane.style.setProperty("--pl-scale", scale);
    if (pane.scrollHeight <= pane.clientHeight) return;
  }
}

function canScroll(pane, direction) {
  const hidden = direction > 0 ? pane.scrollHeight - pane.clientHeight - pane.scrollTop : pane.scrollTop;
  return pane.matches(".pl-read-through") && hidden > 8;
}
