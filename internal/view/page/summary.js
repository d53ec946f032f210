// The summary, which summary.go has already put into words.

function drawSummary(goTo) {
  const { about, warnings, tables } = data.summary;
  byId('about').textContent = about;
  byId('warnings').append(...(warnings ?? []).map(text => element('p', '', text)));

  const drawRow = ({ cells: [first, ...rest], at = 0, task }) => {
    if (task) {
      first = element('button', 'chip g', first);
      first.addEventListener('click', () => goTo(at, task));
    }
    return element('tr', '', ...[first, ...rest].map(cell => element('td', '', cell)));
  };
  for (const { title, header, rows } of tables) {
    const head = header ? [element('tr', '', ...header.map(cell => element('th', '', cell)))] : [];
    byId('summary').append(element('div', 'panel', element('h3', '', title), element('table', '', ...head, ...rows.map(drawRow))));
  }
}

