// The contents stand open beside a wide page, and fold away above a narrow one.
const contents = document.getElementById("contents");
const wide = matchMedia("screen and (min-width: 64rem)");
const fold = () => (contents.open = wide.matches);
fold();
wide.addEventListener("change", fold);
contents.addEventListener("click", (event) => event.target.closest("a") && fold());

const enlarged = document.getElementById("enlarged");
for (const button of document.querySelectorAll(".enlarge")) {
  button.addEventListener("click", () => {
    enlarged.querySelector("div").replaceChildren(button.firstChild.cloneNode());
    enlarged.showModal();
  });
}
enlarged.addEventListener("click", (event) => event.target === enlarged && enlarged.close());

addEventListener("beforeprint", () => (document.getElementById("settings").open = true));
