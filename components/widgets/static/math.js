// Draws the formulas in answers. Streamlit strips MathML from our markup, so it arrives in an attribute.
// The server has already reduced it to plain layout: see toolglass/mathematics.py.
function drawFormulas() {
  for (const formula of document.querySelectorAll(".tg-math[data-mathml]")) {
    formula.innerHTML = decodeURIComponent(formula.dataset.mathml);
    formula.removeAttribute("data-mathml");
  }
}
