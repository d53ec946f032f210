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
  for (const { title, header, rows } of tables ?? []) {
    const head = header ? [element('tr', '', ...header.map(cell => element('th', '', cell)))] : [];
    byId('summary').append(element('div', 'panel', element('h3', '', title), element('table', '', ...head, ...rows.map(drawRow))));
  }
}

// drawStory stands in for it in a scene: every step, in order.
function drawStory(replay, goTo) {
  for (let step = 0; step <= replay.last; step++) {
    const line = element('li', '', ...sentenceOf(replay, step));
    for (const chip of line.querySelectorAll('.chip')) chip.replaceWith(element('b', 'g', chip.textContent));
    line.addEventListener('click', () => goTo(step));
    byId('story').append(line);
  }
}

