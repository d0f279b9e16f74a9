// ipywidgets ignores, misreads or quietly clips some typed numbers, so the kernel reads them.
function followTyping({ on, send }) {
  const isReadout = (element) => element.classList.contains("widget-readout");
  const isBox = (element) => element.type === "number";
  const textOf = (element) => (isBox(element) ? element.value : element.textContent);
  let before = "";

  function handOver(event) {
    const field = event.target;
    const typed = textOf(field);
    const control = field.closest(".coursekit-control").className.match(/coursekit-control-(\d+)/)[1];
    event.stopPropagation();
    field[isBox(field) ? "value" : "textContent"] = before;
    if (typed !== before) send({ control: Number(control), typed });
  }

  const remember = ({ target }) => (isReadout(target) || isBox(target)) && (before = textOf(target));
  on("focusin", remember);
  on("keydown", (event) => {
    if (!isReadout(event.target) || event.key !== "Enter") return;
    event.preventDefault();
    event.stopPropagation();
    event.target.blur();
  });
  on("blur", (event) => isReadout(event.target) && event.stopPropagation());
  on("focusout", (event) => isReadout(event.target) && handOver(event));
  on("change", (event) => {
    if (!isBox(event.target)) return;
    const { value, validity } = event.target;
    if (value === "" || validity.rangeOverflow || validity.rangeUnderflow) handOver(event);
    else remember(event);
  });
}
