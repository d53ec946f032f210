// The picture of tasks, machines and processors at the cursor.

const MAX_CHIPS = 14; // in one list

// census sorts what exists into lists, by state and place.
function census(replay, about, ignoresPlace) {
  const lists = new Map(), key = (state, at) => at * 16 + state;
  replay.current(about, (who, state, at) => {
    const k = key(state, ignoresPlace.includes(state) ? 0 : at);
    (lists.get(k) ?? lists.set(k, []).get(k)).push(who);
  });
  return (state, at = 0) => lists.get(key(state, at)) ?? [];
}

// chips draws the first of a list and counts the rest, but always draws its last
// and the one to keep.
function chips(list, draw, keep) {
  const shown = [...list.slice(0, MAX_CHIPS - 1).keys()];
  for (const i of [list.indexOf(keep), list.length - 1]) if (i > shown.at(-1)) shown.push(i);
  return element('div', 'chips', ...shown.flatMap((i, n) => {
    const skipped = n ? i - shown[n - 1] - 1 : 0;
    return skipped ? [element('span', 'more', `+${skipped.toLocaleString()}`), draw(list[i])] : [draw(list[i])];
  }));
}

function drawDiagram(replay) {
  const tasks = census(replay, About.task, [State.parked, State.blocked]);
  const machines = census(replay, About.machine, [State.blocked]);
  const flagged = (chip, about, who) => {
    chip.dataset.who = `${about}:${who}`;
    chip.classList.toggle('changed', replay.justChanged(about, who));
    return chip;
  };
  const task = t => flagged(taskChip(replay, t), About.task, t);
  const machine = m => flagged(element('span', 'chip m', replay.machineName(m)), About.machine, m);
  const taskList = list => chips(list, task, replay.followed);
  const box = (name, list, draw) => {
    const note = element('span', 'note', labels[`${name}Note`]);
    const e = element('div', 'panel', element('h3', '', labels[name], element('span', 'count', list.length.toLocaleString()), note), draw(list));
    e.id = name;
    return e;
  };

  const spinners = [], cards = [];
  for (let proc = 1; proc <= data.procs; proc++) {
    spinners.push(...machines(State.spinning, proc));
    if (proc > MAX_DRAWN_PROCS) continue;
    const { state, at } = replay.stateOf(About.proc, proc);
    const status = state === State.absent ? 'idle' : data.states[state];
    const row = (name, content) => element('div', `row ${name}`, element('span', 'label', labels[name]), content);
    const card = element('div', `panel proc ${status}`,
      element('h3', '', element('b', 'p', procName(proc)), element('span', 'status', labels[status])),
      row('machine', chips([...machines(State.held, proc), ...machines(State.spinning, proc)], machine)),
      row('running', taskList(at ? [at] : [])),
      row('nextSlot', taskList(tasks(State.next, proc))),
      row('localQueue', taskList(tasks(State.front, proc).concat(tasks(State.fresh, proc)).reverse().concat(tasks(State.queued, proc)))));
    card.id = procName(proc);
    card.classList.toggle('acting', proc === replay.steps.proc[replay.step]);
    cards.push(card);
  }
  if (data.procs > MAX_DRAWN_PROCS) cards.push(element('p', 'hint', fill(labels.moreProcs, data.procs - MAX_DRAWN_PROCS)));

  const blockedPair = m => {
    const t = replay.stateOf(About.machine, m).at, stillIn = replay.stateOf(About.task, t).state === State.blocked;
    return element('span', 'pair', machine(m), stillIn ? task(t) : '');
  };
  byId('diagram').replaceChildren(
    box('globalQueue', tasks(State.global), taskList),
    element('div', 'procs', ...cards),
    element('div', 'aside',
      box('blockedMachines', machines(State.blocked), list => chips(list, blockedPair)),
      box('spinningMachines', spinners, list => chips(list, machine)),
      box('sleepingMachines', machines(State.asleep), list => chips(list, machine)),
      box('parkedTasks', tasks(State.parked), taskList)));
}

