// Copies an answer when its Copy button is clicked. The text is in the button, percent-encoded.
window.toolglassCopies ??= (document.addEventListener("click", async (event) => {
  const button = event.target.closest(".tg-copy");
  if (!button) return;
  const text = decodeURIComponent(button.dataset.text);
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
}), true);

// Where a button makes way for the next record's or call's, a double click's second half must not press that one.
window.toolglassClicksOnce ??= (document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("[class*='st-key-once-']")) event.stopPropagation();
}, true), true);
