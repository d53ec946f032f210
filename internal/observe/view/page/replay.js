// The state at the cursor. All that it keeps for a task, machine or processor is
// its latest change, and the order of those is also the order of each queue.

class Replay {
  constructor(tables) {
    Object.assign(this, tables);
    this.last = this.steps.time.length - 1;
    this.latest = [this.tasks.name.length, this.machines.id.length, data.procs].map(n => new Int32Array(n + 1).fill(-1));
    this.replaced = new Int32Array(this.changes.who.length); // by each change, so that it can be undone
    this.applied = 0;
    this.followed = 0;
    this.renamesOf = new Map(); // by task: its rows in renames
    for (const [row, task] of this.renames.task.entries()) {
      (this.renamesOf.get(task) ?? this.renamesOf.set(task, []).get(task)).push(row);
    }
    this.seek(0);
  }

  changesEnd(step) {
    return step < this.last ? this.steps.firstChange[step + 1] : this.changes.who.length;
  }

  seek(step) {
    this.step = Math.max(0, Math.min(step, this.last));
    const { about, who } = this.changes, { latest, replaced } = this;
    const end = this.changesEnd(this.step);
    let c = this.applied;
    for (; c < end; c++) {
      replaced[c] = latest[about[c]][who[c]];
      latest[about[c]][who[c]] = c;
    }
    for (; c > end; c--) latest[about[c - 1]][who[c - 1]] = replaced[c - 1];
    this.applied = end;
  }

  // stepAt returns the last step that is not after time.
  stepAt(time) {
    return Math.max(lastThat(this.last + 1, step => this.steps.time[step] <= time), 0);
  }

  // find returns the nearest step in a direction that passes a test, or the current one.
  find(direction, test) {
    for (let s = this.step + direction; s >= 0 && s <= this.last; s += direction) {
      if (test(s)) return s;
    }
    return this.step;
  }

  markOf(step) {
    return data.marks[this.steps.phrase[step]];
  }

  involves(step, task) {
    if (this.steps.task[step] === task || this.steps.by[step] === task) return true;
    for (let c = this.steps.firstChange[step], end = this.changesEnd(step); c < end; c++) {
      if (this.changes.who[c] === task && this.changes.about[c] === About.task) return true;
    }
    return false;
  }

  stateOf(about, who) {
    return this.stateAfter(this.latest[about][who]);
  }

  stateAfter(c) {
    return c < 0 ? { state: State.absent, at: 0 } : { state: this.changes.state[c], at: this.changes.at[c] };
  }

  justChanged(about, who) {
    return this.step > 0 && this.latest[about][who] >= this.steps.firstChange[this.step];
  }

  // taskBefore returns where a task was before the current step.
  taskBefore(task) {
    let c = this.latest[About.task][task];
    while (c >= this.steps.firstChange[this.step]) c = this.replaced[c];
    return this.stateAfter(c);
  }

  // current calls visit(who, state, at) for all that exist, in the order in which they last changed.
  current(about, visit) {
    const { who, state, at } = this.changes, latest = this.latest[about];
    const isCurrent = new Uint8Array(this.applied); // quicker than sorting
    for (let i = 1; i < latest.length; i++) {
      if (latest[i] >= 0 && state[latest[i]] !== State.absent) isCurrent[latest[i]] = 1;
    }
    for (let c = isCurrent.indexOf(1); c >= 0 && c < isCurrent.length; c++) {
      if (isCurrent[c]) visit(who[c], state[c], at[c]);
    }
  }

  // taskName returns what a task is called after a step.
  taskName(task, step = this.step) {
    if (!task) return '?';
    const rows = this.renamesOf.get(task), i = rows ? lastThat(rows.length, i => this.renames.step[rows[i]] <= step) : -1;
    return i < 0 ? aliasIn(this.tasks, task - 1) : aliasIn(this.renames, rows[i]);
  }

  machineName(machine) {
    return `M${machine ? this.machines.id[machine - 1] : '?'}`;
  }
}

// lastThat returns the last index that passes a test, or -1. Those that pass must come first.
function lastThat(length, test) {
  let low = -1, high = length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (test(middle)) low = middle; else high = middle - 1;
  }
  return low;
}

function aliasIn(table, row) {
  const name = textOf(table.name[row]), ordinal = table.ordinal[row];
  return !name ? `G${ordinal}` : ordinal > 1 ? `${name}#${ordinal}` : name;
}

const textOf = ref => ref ? data.texts[ref - 1] : '';
const procName = proc => `P${proc ? proc - 1 : '?'}`;

