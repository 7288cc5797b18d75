const grid = document.getElementById("grid");
const rows = [...grid.querySelectorAll("details")];
const machines = [...grid.querySelectorAll(".head span")];

const filter = document.getElementById("filter");
filter.hidden = false;
filter.addEventListener("input", () => {
  const wanted = filter.value.trim().toLowerCase();
  for (const row of rows) row.hidden = !row.querySelector("b").textContent.toLowerCase().includes(wanted);
  document.getElementById("none").hidden = rows.some((row) => !row.hidden);
});

// Titles are added on demand: written out for every cell, they would be most of the file.
grid.addEventListener("mouseover", ({ target }) => {
  if (!target.matches("summary i")) return;
  const column = [...target.parentNode.children].indexOf(target) - 1;
  target.title = `${machines[column].title}: ${target.className.replace("-", " ")}`;
});
