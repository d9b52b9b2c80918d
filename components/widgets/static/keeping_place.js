// Keeps the transcript's scroll position and an unsent question, which would be lost each time Streamlit draws,
// and the way back through the browser's history.
const QUESTION_BOX = "[data-testid='stChatInputTextArea']";

function keepPlace() {
  const tasks = [
    drawFormulas, nameControlsPlainly, followNewest(), keepDraft(), revealResult(), revealTest(),
    focusMenu(), focusLink(), guideFocus(),
  ];
  let isDue = false;
  const doSoon = () => {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      tasks.forEach((task) => task());
    });
  };
  new MutationObserver(doSoon).observe(document.body, {
    childList: true, subtree: true, characterData: true,
    attributeFilter: ["data-stale", "disabled", "data-test-script-state", "data-collapsed"],
  });
  doSoon();
}

// Streamlit's own autoscroll pulls a reader back down while an answer is being written.
function followNewest() {
  let newest, follows, top = 0, touchedAt = -Infinity;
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
    // A new question scrolls back down.
    const now = [...(find()?.querySelectorAll("[data-question]") ?? [])].at(-1)?.dataset.question;
    if (now !== newest) [newest, follows] = [now, true];
    toBottom();
  };
}

function keepDraft() {
  let last;
  const keyAround = (element) => element.closest?.("[class*='st-key-question_']")?.className.match(/st-key-question_\S+/)[0];
  const forget = (element) => keyAround(element) && sessionStorage.removeItem(keyAround(element));
  document.addEventListener("input", ({ target }) => {
    if (target.matches(QUESTION_BOX)) sessionStorage.setItem(keyAround(target), target.value);
  }, true);
  document.addEventListener("keydown", ({ target, key, shiftKey }) => {
    if (key === "Enter" && !shiftKey && target.matches(QUESTION_BOX)) forget(target);
  }, true);
  document.addEventListener("click", ({ target }) => {
    if (target.closest("[data-testid='stChatInputSubmitButton']")) forget(target);
  }, true);
  return () => {
    const box = document.querySelector(QUESTION_BOX);
    const draft = box && box !== last && !box.value && sessionStorage.getItem(keyAround(box));
    last = box;
    if (!draft) return;
    // React notices a value only through the element's own setter and an event.
    Object.getOwnPropertyDescriptor(HTMLTextAreaElement.prototype, "value").set.call(box, draft);
    box.dispatchEvent(new Event("input", { bubbles: true }));
  };
}

function revealResult() {
  let last;
  const revealed = new WeakSet();
  // What unfolds at the end of a conversation would be behind the question box.
  document.addEventListener("click", ({ target }) => {
    const folded = target.closest("[class*='st-key-transcript-'] summary")?.parentElement;
    if (folded && !folded.open) requestAnimationFrame(() => folded.scrollIntoView({ block: "nearest" }));
  }, true);
  return () => {
    const result = document.querySelector("[data-reveal]");
    if (result && result.dataset.reveal !== last) result.scrollIntoView({ block: "nearest" });
    last = result?.dataset.reveal ?? last;
    const outcome = document.querySelector(":is(.st-key-outcome, .st-key-tests-state) [data-testid='stAlert']");
    if (outcome && !revealed.has(outcome)) outcome.scrollIntoView({ block: "center" });
    if (outcome) revealed.add(outcome);
  };
}

// On a phone a test opens above the list, which can be far from the row that was pressed.
function revealTest() {
  let pressed;
  document.addEventListener("click", ({ target }) => (pressed = target.closest(".tg-test")?.dataset.value), true);
  return () => {
    const panel = document.querySelector(".st-key-tests-beside-open");
    if (!pressed || !panel || document.querySelector(".tg-test[aria-current]")?.dataset.value !== pressed) return;
    pressed = undefined;
    if (getComputedStyle(panel.parentElement).position !== "sticky") panel.scrollIntoView();
  };
}

// Streamlit adds to the browser's history at each change of the address, and one press can make several.
// Back should undo one press.
function keepHistoryShort() {
  let hasActed = false;
  for (const kind of ["click", "keydown", "change", "drop"]) {
    document.addEventListener(kind, () => (hasActed = true), true);
  }
  history.pushState = (...entry) => {
    History.prototype[hasActed ? "pushState" : "replaceState"].apply(history, entry);
    hasActed = false;
  };
}
