// What the browser would lose each time Streamlit draws: the focus, the place in a transcript, an unsent question.
const QUESTION_BOX = "[data-testid='stChatInputTextArea']";

function keepPlace() {
  const chores = [followNewest(), keepDraft(), revealResult()];
  let isDue = false;
  new MutationObserver(() => {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      chores.forEach((chore) => chore());
    });
  }).observe(document.body, { childList: true, subtree: true, characterData: true });
}

// A button that was pressed from the keyboard may be drawn again, or be gone.
function keepFocusOn(selector) {
  const watcher = new MutationObserver(() => {
    if (document.activeElement === document.body) document.querySelector(selector)?.focus({ preventScroll: true });
  });
  watcher.observe(document.body, { childList: true, subtree: true });
  setTimeout(() => watcher.disconnect(), 2000);
}

// Streamlit's own autoscroll pulls a reader back down while an answer is being written.
function followNewest() {
  let name, follows, top = 0, touchedAt = -Infinity;
  const find = () => document.querySelector("[class*='st-key-transcript-']");
  const toBottom = () => follows && find()?.scrollTo(0, find().scrollHeight);
  for (const kind of ["wheel", "touchmove", "pointerdown", "keydown"]) {
    document.addEventListener(kind, ({ target, timeStamp, deltaY }) => {
      if (target !== document.body && !find()?.contains(target)) return;
      touchedAt = timeStamp;
      if (deltaY < 0) follows = false;
    }, { capture: true, passive: true });
  }
  document.addEventListener("scroll", ({ target, timeStamp }) => {
    if (target !== find()) return;
    const below = target.scrollHeight - target.scrollTop - target.clientHeight;
    if (target.scrollTop < top && below > 2 && timeStamp - touchedAt < 2000) follows = false;
    if (target.scrollTop > top && below < 40) follows = true;
    top = target.scrollTop;
  }, true);
  document.addEventListener("load", toBottom, true);
  return () => {
    const now = find()?.className.match(/st-key-transcript-\S+/)[0];
    if (now !== name) [name, follows] = [now, true];
    toBottom();
  };
}

function keepDraft() {
  let last, lastName;
  return () => {
    const box = document.querySelector(QUESTION_BOX);
    const name = box?.closest("[class*='st-key-question_']")?.className.match(/st-key-question_\S+/)[0];
    if (!name) return;
    if ((box === last && name === lastName) || box.value) {
      sessionStorage.setItem(name, box.value);
    } else if (sessionStorage.getItem(name)) {
      // React notices a value only through the element's own setter and an event.
      Object.getOwnPropertyDescriptor(HTMLTextAreaElement.prototype, "value").set.call(box, sessionStorage.getItem(name));
      box.dispatchEvent(new Event("input", { bubbles: true }));
    }
    [last, lastName] = [box, name];
  };
}

function revealResult() {
  let last;
  return () => {
    const result = document.querySelector("[data-reveal]");
    if (result && result.dataset.reveal !== last) result.scrollIntoView({ block: "nearest" });
    last = result?.dataset.reveal ?? last;
  };
}
