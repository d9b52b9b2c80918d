// Buttons in our own markup tell the script what was pressed. See clicks.py.
export default function ({ setTriggerValue }) {
  window.toolglassPressed = (action, value) => setTriggerValue("pressed", { action, value, at: Date.now() });
  window.toolglassListens ??= listen();
}

function listen() {
  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-action], [data-copy]");
    // Where a button makes way for the next record's or call's, a double click's second half must not press that one.
    if (event.detail > 1 && (button || event.target.closest("[class*='st-key-once-']"))) {
      event.stopPropagation();
    } else if (button?.dataset.action) {
      keepFocusOn(button);
      window.toolglassPressed(button.dataset.action, button.dataset.value);
    } else if (button) {
      copy(button);
    }
  }, true);
  return true;
}

// Markup that is drawn again has new buttons, and somebody on a keyboard would lose their place.
function keepFocusOn({ dataset: { action, value } }) {
  const watcher = new MutationObserver(() => {
    if (document.activeElement !== document.body) return;
    document.querySelector(`[data-action="${action}"][data-value="${CSS.escape(value)}"]`)?.focus({ preventScroll: true });
  });
  watcher.observe(document.body, { childList: true, subtree: true });
  setTimeout(() => watcher.disconnect(), 2000);
}

async function copy(button) {
  const text = decodeURIComponent(button.dataset.copy);
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(text);
  } else {
    // Browsers offer the clipboard only on HTTPS and on this computer.
    const box = document.body.appendChild(Object.assign(document.createElement("textarea"), { value: text }));
    box.select();
    document.execCommand("copy");
    box.remove();
  }
  button.lastChild.textContent = "Copied";
  setTimeout(() => (button.lastChild.textContent = "Copy"), 1500);
}
