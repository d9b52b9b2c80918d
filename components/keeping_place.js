// What the browser would lose each time Streamlit draws: the focus, the place in a transcript, an unsent question.
const QUESTION_BOX = "[data-testid='stChatInputTextArea']";

function keepPlace() {
  const chores = [followNewest(), keepDraft(), revealResult(), focusMenu()];
  let isDue = false;
  const doSoon = () => {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      chores.forEach((chore) => chore());
    });
  };
  new MutationObserver(doSoon).observe(document.body, { childList: true, subtree: true, characterData: true });
  doSoon();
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
  let last;
  const nameOf = (element) => element.closest?.("[class*='st-key-question_']")?.className.match(/st-key-question_\S+/)[0];
  const forget = (element) => nameOf(element) && sessionStorage.removeItem(nameOf(element));
  document.addEventListener("input", ({ target }) => {
    if (target.matches(QUESTION_BOX)) sessionStorage.setItem(nameOf(target), target.value);
  }, true);
  document.addEventListener("keydown", ({ target, key, shiftKey }) => {
    if (key === "Enter" && !shiftKey && target.matches(QUESTION_BOX)) forget(target);
  }, true);
  document.addEventListener("click", ({ target }) => {
    if (target.closest("[data-testid='stChatInputSubmitButton']")) forget(target);
  }, true);
  return () => {
    const box = document.querySelector(QUESTION_BOX);
    const draft = box && box !== last && !box.value && sessionStorage.getItem(nameOf(box));
    last = box;
    if (!draft) return;
    // React notices a value only through the element's own setter and an event.
    Object.getOwnPropertyDescriptor(HTMLTextAreaElement.prototype, "value").set.call(box, draft);
    box.dispatchEvent(new Event("input", { bubbles: true }));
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

// A menu is drawn at the end of the page, which is many presses of Tab from its button.
function focusMenu() {
  let last;
  return () => {
    const menu = document.querySelector("[data-testid='stPopoverBody']");
    const first = menu?.querySelector("a[href], button, input:not([type=file]), summary");
    if (!first || menu === last) return;
    last = menu;
    if (document.activeElement.matches(":focus-visible")) first.focus({ preventScroll: true });
  };
}
