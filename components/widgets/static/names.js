// Streamlit gives screen readers a label's Markdown, with its backslashes and badges. They need what it shows.
const NAMED_IN_MARKDOWN = ":is(input, textarea, [role=radiogroup]):is([aria-label*='\\\\'], [aria-label*='['])";

function nameControlsPlainly() {
  for (const control of document.querySelectorAll(NAMED_IN_MARKDOWN)) {
    const label = control.closest("[data-testid='stElementContainer']")?.querySelector("[data-testid='stWidgetLabel'] p");
    if (label?.textContent) control.ariaLabel = label.textContent;
  }
}
