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

class Diagram {
  constructor(replay) {
    this.replay = replay;
    this.drawnProcs = MAX_DRAWN_PROCS;
    // A sort of thing says how to name one, and how to draw it.
    this.task = { name: t => replay.taskName(t), draw: t => this.flagged(taskChip(replay, t), About.task, t), keepsFollowed: true };
    this.machine = { name: m => replay.machineName(m), draw: m => this.flagged(element('span', 'chip m', replay.machineName(m)), About.machine, m) };
    const blockedIn = m => {
      const t = replay.stateOf(About.machine, m).at;
      return replay.stateOf(About.task, t).state === State.blocked ? [t] : [];
    };
    this.blockedPair = {
      name: m => [this.machine.name(m), ...blockedIn(m).map(this.task.name)].join(' '),
      draw: m => element('span', 'pair', this.machine.draw(m), ...blockedIn(m).map(this.task.draw)),
    };
  }

  flagged(chip, about, who) {
    chip.dataset.who = `${about}:${who}`;
    chip.classList.toggle('changed', this.replay.justChanged(about, who));
    return chip;
  }

  // chips draws the first of a list, its last and the followed task. A button stands for the rest.
  chips(title, list, sort) {
    const shown = [...list.slice(0, MAX_CHIPS - 1).keys()];
    for (const i of [sort.keepsFollowed ? list.indexOf(this.replay.followed) : -1, list.length - 1]) if (i > shown.at(-1)) shown.push(i);
    return element('div', 'chips', ...shown.flatMap((i, n) => {
      const skipped = n ? i - shown[n - 1] - 1 : 0;
      if (!skipped) return [sort.draw(list[i])];
      const more = button('more', () => showAll(title, list, sort), `+${skipped.toLocaleString()}`);
      more.dataset.key = `all ${title}`;
      more.title = fill(labels.showAll, list.length.toLocaleString());
      more.setAttribute('aria-haspopup', 'dialog');
      return [more, sort.draw(list[i])];
    }));
  }

  box(name, list, sort) {
    const heading = element('h3', '', labels[name], element('span', 'count', list.length.toLocaleString()), element('span', 'note', labels[`${name}Note`] ?? ''));
    return Object.assign(element('div', 'panel', heading, this.chips(labels[name], list, sort)), { id: name });
  }

  card(proc, tasks, machines) {
    const { replay } = this, { state, at } = replay.stateOf(About.proc, proc);
    const status = state === State.absent ? 'idle' : data.states[state];
    const row = (name, list, sort) =>
      element('div', `row ${name}`, element('span', 'label', labels[name]), this.chips(`${procName(proc)} · ${labels[name]}`, list, sort));
    const card = element('div', `panel proc ${status}`,
      element('h3', '', element('b', 'p', procName(proc)), element('span', 'status', labels[status])),
      row('machine', [...machines(State.held, proc), ...machines(State.spinning, proc)], this.machine),
      row('running', at ? [at] : [], this.task),
      row('nextSlot', tasks(State.next, proc), this.task),
      row('localQueue', tasks(State.front, proc).concat(tasks(State.fresh, proc)).reverse().concat(tasks(State.queued, proc)), this.task));
    card.id = procName(proc);
    card.classList.toggle('acting', proc === replay.steps.proc[replay.step]);
    return card;
  }

  draw() {
    byId('diagram').replaceChildren(...(data.explored ? this.explored() : this.scheduled()));
  }

  scheduled() {
    const tasks = census(this.replay, About.task, [State.parked, State.blocked]);
    const machines = census(this.replay, About.machine, [State.blocked]);
    const spinners = [], cards = [];
    for (let proc = 1; proc <= data.procs; proc++) {
      spinners.push(...machines(State.spinning, proc));
      if (proc <= this.drawnProcs) cards.push(this.card(proc, tasks, machines));
    }
    if (data.procs > this.drawnProcs) {
      const more = fill(labels.moreProcs, data.procs - this.drawnProcs);
      cards.push(Object.assign(element('button', '', more), { id: 'moreProcs' }));
    }
    return [
      this.box('globalQueue', tasks(State.global), this.task),
      element('div', 'procs', ...cards),
      element('div', 'aside',
        this.box('blockedMachines', machines(State.blocked), this.blockedPair),
        this.box('spinningMachines', spinners, this.machine),
        this.box('sleepingMachines', machines(State.asleep), this.machine),
        this.box('parkedTasks', tasks(State.parked), this.task)),
    ];
  }

  // explored has no queues or machines: the explorer may choose any task that can run.
  explored() {
    const lists = { runningTask: [], runnableTasks: [], waitingTasks: [] };
    this.replay.current(About.task, (task, state) => {
      lists[state === State.running ? 'runningTask' : state === State.parked ? 'waitingTasks' : 'runnableTasks'].push(task);
    });
    return [element('div', 'procs', ...Object.entries(lists).map(([name, list]) => this.box(name, list, this.task)))];
  }
}

