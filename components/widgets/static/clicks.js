// Buttons in our own markup tell the script what was pressed. See clicks.py.
export default function ({ setTriggerValue, setStateValue }) {
  window.toolglassPressed = (action, value) => setTriggerValue("pressed", { action, value, at: Date.now() });
  window.toolglassBrowses = (isBrowsing) => setStateValue("browsing", isBrowsing);
  window.toolglassListens ??= listen();
}

function listen() {
  keepPlace();
  browseGrid();
  saveBeforeDownloads();
  keepHistoryShort();
  new BroadcastChannel("toolglass-signed-out").onmessage = ({ data }) => location.replace(data);
  keepFocusInInspector();
  closeSidebarWhenDone();
  document.addEventListener("keyup", uncoverFocus, true);
  document.addEventListener("keydown", leaveInspector, true);
  // Holding Enter down must not press each new button that replaces the last one.
  document.addEventListener("keydown", (event) => {
    if (event.repeat && event.key === "Enter" && event.target.closest("button")) event.preventDefault();
  }, true);
  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-action], [data-copy]");
    // When a button is replaced by the next record's or call's, the second half of a double click must not press it.
    if (event.detail > 1 && (button || event.target.closest("[class*='st-key-once-']"))) {
      event.stopPropagation();
    } else if (button?.dataset.action) {
      button.closest("[popover]")?.hidePopover();
      window.toolglassPressed(button.dataset.action, button.dataset.value);
    } else if (button) {
      copy(button);
    }
  }, true);
  document.documentElement.dataset.listening = "";
  return true;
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
