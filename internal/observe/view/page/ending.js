// How a test ended, which ending.go has already put into words.

const SOURCE_REACH = 3; // lines on each side

class Ending {
  constructor(ending, visit) {
    Object.assign(this, ending, { visit });
    this.tasks ??= [];
  }

  draw() {
    const panel = (id, title, content) => element('div', 'panel', element('h3', '', title), Object.assign(content, { id }));
    const parts = [this.verdict()];
    if (this.tasks.some(task => task.waitsFor)) parts.push(panel('graph', labels.waitGraph, this.graph()));
    if (this.story) parts.push(panel('episodes', labels.howItCame, paged(element('ol'), this.story, moment => this.moment(moment), 50)));
    if (this.tasks.length) parts.push(panel('fates', labels.tasksAtEnd, paged(element('div'), this.tasks, task => this.fate(task), 20)));
    byId('ending').append(...parts);
    byId('ending').hidden = false;
  }

  // words makes each task a way to see it at the given time.
  words(line, at = this.at) {
    return line.map(({ text, task, code }) =>
      task ? button('chip g', () => this.visit(at, task), text) : code ? element('code', '', text) : text);
  }

  verdict() {
    const named = (id, e) => Object.assign(e, { id });
    return named('verdict', element('div', this.passed ? 'panel passed' : 'panel',
      element('h2', '', this.heading),
      this.message && named('message', element('pre', '', this.message)),
      this.cycle ? named('cycle', element('p', '', ...this.words(this.cycle))) : '',
      this.replay && element('p', '', element('span', 'hint', labels.replayWith), ' ', named('replay', element('code', '', this.replay)))));
  }

  // place shows a line of source, which opens to show those around it.
  place({ label, file, line }, open) {
    const lines = this.sources[file];
    if (lines?.[line] === undefined) return element('div', 'place', element('code', '', label));
    const source = element('div', 'source');
    for (let n = line - SOURCE_REACH; n <= line + SOURCE_REACH; n++) {
      if (lines[n] === undefined) continue;
      source.appendChild(element('code', n === line ? 'here' : '', lines[n])).dataset.line = n;
    }
    const summary = element('summary', 'place', element('code', '', label), ' ', element('code', 'quoted', lines[line].trim()));
    summary.title = file;
    return Object.assign(element('details', '', summary, source), { open });
  }

  moment({ line, where, at, clock, fails }) {
    return element('li', '',
      element('span', 'told', ...this.words(line, at)), clock && element('span', 'hint', ` · ${clock}`),
      button('more', () => this.visit(at, 0), labels.toStep), where ? this.place(where, fails) : '');
  }

  fate({ state, origin, holds, stack, frame, inCycle }) {
    return element('div', inCycle ? 'fate inCycle' : 'fate',
      element('p', 'state', ...this.words(state)),
      element('div', 'stack', ...(stack ?? []).map((place, i) => this.place(place, i === frame))),
      ...(holds ?? []).map(({ line, where }) => element('div', 'holds', element('p', '', ...this.words(line)), where ? this.place(where, false) : '')),
      origin ? element('p', 'hint', ...this.words(origin)) : '');
  }

  // graph has a row for each task that waits or is waited for. The edges to one task share a column.
  graph() {
    const waiters = new Map(); // by whom they wait for
    for (const [i, { waitsFor }] of this.tasks.entries()) {
      for (const target of waitsFor ?? []) (waiters.get(target) ?? waiters.set(target, []).get(target)).push(i);
    }
    const rows = new Map(), graph = element('div');
    for (const [i, { state, holds, waitsFor }] of this.tasks.entries()) {
      if (!waitsFor && !waiters.has(i)) continue;
      const node = element('div', 'node', ...this.words(state), ...(holds ?? []).flatMap(({ line }) => [' · ', ...this.words(line)]));
      node.style.gridRow = rows.set(i, rows.size + 1).get(i);
      graph.append(node);
    }
    const bundles = [...waiters].map(([target, sources]) => {
      const ends = [rows.get(target), rows.get(sources[0]), rows.get(sources.at(-1))];
      return { target, sources, top: Math.min(...ends), bottom: Math.max(...ends) };
    });
    const bottoms = []; // of each column, counted from the rows
    for (const { target, sources, top, bottom } of bundles.sort((a, b) => a.top - b.top || a.bottom - b.bottom)) {
      const free = bottoms.findIndex(used => used < top), column = free < 0 ? bottoms.length : free;
      bottoms[column] = bottom;
      for (const source of sources) {
        const from = rows.get(source), to = rows.get(target), edge = element('div', 'edge');
        edge.classList.toggle('up', to <= from);
        edge.classList.toggle('self', to === from);
        edge.classList.toggle('inCycle', this.tasks[source].inCycle && this.tasks[target].inCycle);
        edge.style.gridArea = `${Math.min(from, to)} / ${-3 - column} / ${Math.max(from, to)} / -2`;
        graph.append(edge);
      }
    }
    graph.style.gridTemplateColumns = `repeat(${bottoms.length || 1}, 18px) minmax(200px, 1fr)`;
    return graph;
  }
}

