// Where the keyboard's focus goes when Streamlit draws a control again, removes it, or shows the next step.
const CONTROL = ":is(input:not([type=file]), textarea, button, a[href], summary):not([tabindex='-1'])";
const APPROVAL = "[class*='st-key-approval-']";
const AT_REST = "[data-test-script-state='notRunning']";
const GRID = "[class*='st-key-records-'] canvas";
const SIDEBAR = "[data-testid='stSidebar']";
const OPEN_SIDEBAR = "[data-testid='stExpandSidebarButton']";
const CLOSE_SIDEBAR = "[data-testid='stSidebarCollapseButton'] button";
// Key prefixes of the elements that take the focus when a key press brings them onto the page.
const LEADS = [
  "why-", "edit-", "edited-", "name-", "about-", "inspector-opened", "extract-all", "check-flagged", "record-fields",
];

let usesKeys;

const keyOf = (element) => element.className?.match?.(/st-key-\S+/)?.[0];
const isUsable = (element) => element.checkVisibility() && !element.disabled && !element.closest("[data-stale=true]");
const controlsIn = (element) => [...(element?.querySelectorAll(CONTROL) ?? [])].filter(isUsable);
const nameOf = ({ tagName, dataset, ariaLabel, textContent }) =>
  [tagName, dataset.action ? [dataset.action, dataset.value] : ariaLabel || textContent].join();

function guideFocus() {
  let last, standIn, leadsAtThePress;
  document.addEventListener("pointerdown", () => (usesKeys = last = leadsAtThePress = undefined), true);
  document.addEventListener("keydown", ({ target, key }) => {
    const isPress = (key === "Enter" && !target.matches("textarea")) || (key === " " && target.matches("button"));
    [usesKeys, last, leadsAtThePress] = [true, placeOf(target), isPress ? new Set(leads().map(keyOf)) : undefined];
  }, true);
  document.addEventListener("focusin", ({ target }) => {
    if (usesKeys && target !== standIn) last = placeOf(target);
  });
  return () => {
    const isNew = (each) => !leadsAtThePress.has(keyOf(each));
    const lead = leadsAtThePress && document.querySelector(AT_REST) && leads().find(isNew);
    if (lead) {
      leads().forEach((each) => leadsAtThePress.add(keyOf(each)));
      const controls = controlsIn(lead);
      (controls.find((each) => !each.matches(".tg-value a")) ?? controls[0]).focus();
    } else if (last && (!last.element.checkVisibility() || last.element.disabled)) {
      if ([document.body, standIn, last.element].includes(document.activeElement)) {
        (standIn = successorOf(last))?.focus({ preventScroll: true });
      }
    }
  };
}

function leads() {
  const all = [...document.querySelectorAll(LEADS.map((start) => `[class*='st-key-${start}']`).join())];
  const isDrawn = (each) => controlsIn(each).length && !each.querySelector("[data-testid='stSkeleton']");
  return all.filter((each) => isDrawn(each) && (!each.matches(".st-key-inspector-opened") || covers(each)));
}

function covers(panel) {
  return getComputedStyle(panel).position === "fixed";
}

function placeOf(target) {
  // A table looks after the focus among its own cells.
  const [element, keys] = [target.closest("canvas") ?? target, []];
  for (let each = element; each; each = each.parentElement) keys.push(keyOf(each));
  return { element, name: nameOf(element), keys: keys.filter(Boolean), isInApproval: element.closest(APPROVAL) };
}

function successorOf({ element, name, keys, isInApproval }) {
  if (element.matches(CLOSE_SIDEBAR)) return document.querySelector(OPEN_SIDEBAR);
  if (element.matches(OPEN_SIDEBAR)) {
    const controls = controlsIn(document.querySelector(SIDEBAR));
    return controls.find((each) => each.ariaCurrent) ?? controls.find((each) => !each.closest("[data-testid='stSidebarHeader']"));
  }
  const main = document.querySelector("[data-testid='stMainBlockContainer']");
  const card = [...document.querySelectorAll(APPROVAL)].find(isUsable);
  const box = document.querySelector(QUESTION_BOX);
  // The card itself, so that a second Enter approves nothing unread.
  if (isInApproval) return card ? Object.assign(card, { tabIndex: -1 }) : box;
  const around = [...keys.map((key) => document.getElementsByClassName(key)[0]), main].filter(Boolean);
  const twins = (within) => [...within.querySelectorAll(`${CONTROL}, [role=tab]`)].filter((each) => nameOf(each) === name);
  const nearest = around.map(controlsIn).find((controls) => controls.length) ?? [];
  const first = nearest.find((each) => each.matches("button, input")) ?? nearest[0];
  return around.flatMap(twins).find(isUsable) ?? box ?? first;
}

// A menu is drawn at the end of the page, which is many presses of Tab from its button.
function focusMenu() {
  let last;
  return () => {
    const menu = document.querySelector("[data-testid='stPopoverBody']");
    const [first] = controlsIn(menu);
    if (!first || menu === last) return;
    last = menu;
    if (document.activeElement.matches(":focus-visible")) first.focus({ preventScroll: true });
  };
}

// Once a dialog shows a link, the next step is to copy it.
function focusLink() {
  let last;
  return () => {
    const copy = document.querySelector("[role=dialog] [data-copy].tg-primary");
    if (copy && copy.dataset.copy !== last) copy.focus();
    last = copy?.dataset.copy;
  };
}

// Tab would otherwise go on through the page behind an inspector that covers it.
function keepFocusInInspector() {
  let step;
  document.addEventListener("keydown", ({ key, shiftKey }) => (step = key === "Tab" && (shiftKey ? -1 : 1)), true);
  document.addEventListener("pointerdown", () => (step = undefined), true);
  document.addEventListener("focusin", ({ target }) => {
    const panel = step && document.querySelector(".st-key-inspector-opened");
    if (!panel || !covers(panel) || panel.contains(target) || target.closest("[role=dialog]")) return;
    controlsIn(panel).at(step > 0 ? 0 : -1)?.focus();
  });
}

// The browser takes a control to be in view even when it is behind the menu above or the buttons below.
function uncoverFocus({ key, target }) {
  if (key !== "Tab" || !target.matches(CONTROL) || !target.closest("[data-testid='stMainBlockContainer']")) return;
  const { x, y, width, height } = (target.closest("label") ?? target).getBoundingClientRect();
  const onTop = document.elementFromPoint(x + width / 2, y + height / 2);
  if (!onTop || onTop.closest("[data-testid='stHeader'], [data-testid='stBottom']")) target.scrollIntoView({ block: "center" });
}

// On a phone the sidebar holds the list of pages, and would go on covering whatever is chosen in it.
function closeSidebarWhenDone() {
  const choices = "[data-testid='stSidebarNavLink'], .tg-row, :is(.st-key-start-new, [class*='st-key-tests-run-']) button";
  const closeAround = (target) => {
    if (!target.closest(SIDEBAR)?.querySelector("[data-testid='stSidebarNav']")) return;
    const close = document.querySelector(CLOSE_SIDEBAR);
    close.focus();
    close.click();
  };
  document.addEventListener("click", ({ target }) => target.closest(choices) && closeAround(target));
  document.addEventListener("keydown", ({ key, target }) => {
    if (key === "Escape" && !target.matches("input, [aria-haspopup][aria-expanded=true]")) closeAround(target);
  }, true);
}

// Escape leads from the inspector back to what was chosen, and closes an inspector that covers the page.
function leaveInspector({ key, target }) {
  const panel = document.querySelector(".st-key-inspector-opened");
  if (key !== "Escape" || !panel?.contains(target) || target.ariaExpanded === "true") return;
  if (covers(panel)) controlsIn(panel)[0].click();
  document.querySelector(".tg-row[aria-current]")?.focus();
}

// The table of records selects whichever cell the keyboard is on. Only a click or Enter is to open it.
function browseGrid() {
  let isBrowsing = false;
  const say = (now) => now !== isBrowsing && window.toolglassBrowses((isBrowsing = now));
  document.addEventListener("pointerdown", ({ target }) => target.closest("[class*='st-key-records-']") && say(false), true);
  document.addEventListener("focusin", ({ target }) => usesKeys && target.closest(GRID) && say(true), true);
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.closest(GRID)) return;
    event.stopPropagation();
    // The table reports its selection only after a short delay.
    setTimeout(() => window.toolglassPressed("open-record", ""), 250);
  }, true);
}
