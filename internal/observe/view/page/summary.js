// The summary, which summary.go has already put into words.

function drawSummary(visit) {
  const { about, warnings, tables } = data.summary;
  byId('about').textContent = about;
  byId('warnings').append(...(warnings ?? []).map(text => element('p', '', text)));
  byId('summary').append(...(tables ?? []).map(table => drawTable(table, visit)));
}

function drawTable({ title, note, header, rows, wide }, visit) {
  const drawRow = ({ cells, links = [], depth = 0, chart }) => {
    const contents = [...cells];
    for (const { cell, at, task } of links) if (task) contents[cell] = button('chip g', () => visit(at, task), cells[cell]);
    if (chart) contents[cells.length - 1] = drawChart(chart, cells.at(-1));
    const row = element('tr', '', ...contents.map((content, i) => {
      const cell = element('td', '', content);
      if (wide) cell.dataset.label = header[i]; // a phone has no room for the header
      return cell;
    }));
    row.style.setProperty('--depth', depth);
    return row;
  };
  const head = header ? [element('tr', '', ...header.map(cell => element('th', '', cell)))] : [];
  const table = element('table', '', ...head);
  for (const row of rows) table.append(drawRow(row));
  return element('div', wide ? 'panel wide' : 'panel', element('h3', '', title), table, note ? element('p', 'hint', note) : '');
}

function drawChart(heights, description) {
  const [chart, path] = ['svg', 'path'].map(tag => document.createElementNS(byId('arrows').namespaceURI, tag));
  const attributes = { class: 'chart', viewBox: `0 0 ${heights.length} 1`, preserveAspectRatio: 'none', role: 'img', 'aria-label': description };
  for (const [name, value] of Object.entries(attributes)) chart.setAttribute(name, value);
  path.setAttribute('d', `M0 1${heights.map(height => `V${(1 - height).toFixed(3)}h1`).join('')}V1z`);
  chart.append(path);
  return chart;
}

// drawStory stands in for it in a scene: every step, in order.
function drawStory(replay, goTo) {
  for (let step = 0; step <= replay.last; step++) {
    const line = button('plain', () => goTo(step), ...sentenceOf(replay, step));
    for (const chip of line.querySelectorAll('.chip')) chip.replaceWith(element('b', 'g', chip.textContent));
    byId('story').append(element('li', '', line));
  }
}

