// The timeline: a lane for each processor. It is drawn once, and only the cursor moves.

const MAX_DRAWN_PROCS = 128;
const FEW_STEPS = 300; // up to this, every run is drawn and named
const MARK_GLYPHS = { steal: '▼', handoff: '◆', spill: '▲', throttle: '■', stall: '✖', lost: '▒' };

class Overview {
  constructor(replay) {
    this.replay = replay;
    this.canvas = byId('lanes');
    this.procs = Math.min(data.procs, MAX_DRAWN_PROCS);
    this.laneHeight = Math.max(4, Math.min(44, Math.floor(320 / this.procs)));
    this.left = 38;
    this.byStep = byId('byStep').checked = replay.last <= FEW_STEPS;
    this.marks = new Set();
    for (let s = 0; s <= replay.last; s++) if (replay.markOf(s)) this.marks.add(replay.markOf(s));
    const keys = [['running', '█'], ['spinning', '▃'], ['followed', '█'], ...[...this.marks].map(m => [m, MARK_GLYPHS[m]])];
    byId('legend').append(...keys.map(([name, glyph]) => {
      const key = element('i', '', glyph);
      key.style.color = `var(--${name})`;
      return element('li', '', key, labels[name]);
    }));
  }

  // x returns how far along a lane a step is. The one after the last is the end.
  x(step) {
    const { last, steps } = this.replay;
    if (step > last) return this.width;
    return this.width * (this.byStep ? step / (last + 1) : (steps.time[step] - data.from) / (data.to - data.from || 1));
  }

  stepAt(clientX) {
    const part = (clientX - this.canvas.getBoundingClientRect().left - this.left) / this.width;
    return this.byStep ? Math.round(part * (this.replay.last + 1)) : this.replay.stepAt(data.from + part * (data.to - data.from));
  }

  moveCursor() {
    byId('cursor').style.left = `${this.left + this.x(this.replay.step)}px`;
  }

  draw() {
    const { canvas } = this, scale = devicePixelRatio, height = this.procs * this.laneHeight + 20;
    this.width = Math.max(canvas.clientWidth - this.left, 1);
    canvas.style.height = `${height}px`;
    canvas.width = canvas.clientWidth * scale;
    canvas.height = height * scale;
    const style = getComputedStyle(canvas), pen = this.pen = canvas.getContext('2d');
    this.use = name => { pen.fillStyle = style.getPropertyValue(`--${name}`); };
    pen.scale(scale, scale);
    pen.translate(this.left, 0);
    pen.font = `12px ${style.fontFamily}`;
    pen.textBaseline = 'middle';
    this.drawFrame();
    if (this.replay.last <= FEW_STEPS) this.drawEachRun(); else this.drawDensity();
    this.drawMarks();
    this.moveCursor();
  }

  // band returns the top and height of the part of a lane that is below its marks.
  band(proc) {
    const above = Math.floor(this.laneHeight * 0.32);
    return [(proc - 1) * this.laneHeight + above, this.laneHeight - above - 1];
  }

  drawFrame() {
    const { pen } = this;
    for (let proc = 1; proc <= this.procs; proc++) {
      const [top, height] = this.band(proc);
      this.use('well');
      pen.fillRect(0, top, this.width, height);
      this.use('p');
      if ((proc - 1) % Math.ceil(13 / this.laneHeight) === 0) pen.fillText(procName(proc), -this.left, Math.max(top + height / 2, 6));
    }
    this.use('faint');
    for (const [x, text] of this.ticks()) {
      pen.textAlign = x < 30 ? 'left' : x > this.width - 30 ? 'right' : 'center';
      pen.fillText(text, x, this.procs * this.laneHeight + 12);
    }
  }

  // ticks returns the axis's labels, at round steps or round times, each with its x.
  ticks() {
    const { last, steps } = this.replay, [from, to] = this.byStep ? [0, last] : [data.from, data.to];
    const least = Math.max((to - from) / this.width * (data.scripted ? 40 : 110), 1);
    const gap = [1, 2, 5, 10].map(n => n * 10 ** Math.floor(Math.log10(least))).find(gap => gap >= least), all = [];
    for (let at = Math.ceil(from / gap) * gap; at <= to && all.length < 100; at += gap) {
      if (!this.byStep) all.push([this.width * (at - from) / (to - from || 1), formatTime(at, 9)]);
      else all.push([this.x(at), data.scripted ? at : formatTime(steps.time[at], 3)]);
    }
    return all;
  }

  // spans calls visit(proc, from, to, state, task) for each run and spin, in pixels.
  spans(visit) {
    const { replay } = this, { about, who, state, at } = replay.changes;
    const since = new Float64Array(this.procs + 1), open = new Int32Array(this.procs + 1).fill(-1);
    const close = (proc, x) => {
      const c = open[proc];
      if (c >= 0 && (state[c] === State.running || state[c] === State.spinning)) visit(proc, since[proc], x, state[c], at[c]);
    };
    for (let step = 0, c = 0; step <= replay.last; step++) {
      for (const end = replay.changesEnd(step); c < end; c++) {
        if (about[c] !== About.proc || who[c] > this.procs) continue;
        const x = this.x(step);
        close(who[c], x);
        since[who[c]] = x;
        open[who[c]] = c;
      }
    }
    for (let proc = 1; proc <= this.procs; proc++) close(proc, this.width);
  }

  drawEachRun() {
    const { pen, replay } = this;
    pen.textAlign = 'left';
    this.spans((proc, from, to, state, task) => {
      const [top, height] = this.band(proc), width = Math.max(to - from - 1, 1);
      if (state === State.spinning) {
        this.use('spinning');
        pen.fillRect(from, top + height * 0.6, width, height * 0.4);
        return;
      }
      this.use(task === replay.followed ? 'followed' : 'running');
      pen.fillRect(from, top, width, height);
      this.use('panel');
      const name = replay.taskName(task);
      if (height >= 12 && pen.measureText(name).width + 10 < width) pen.fillText(name, from + 6, top + height / 2 + 1);
    });
  }

  // drawDensity makes each pixel's column as tall as the processor was busy in it.
  drawDensity() {
    const { pen, replay } = this, columns = Math.ceil(this.width) + 1;
    const [running, spinning, followed] = [0, 1, 2].map(() => new Float32Array(columns * (this.procs + 1)));
    this.spans((proc, from, to, state, task) => {
      const cover = state === State.running ? running : spinning;
      for (let x = Math.floor(from); x <= to; x++) {
        cover[proc * columns + x] += Math.min(to, x + 1) - Math.max(from, x);
        if (task && task === replay.followed) followed[proc * columns + x] = 1;
      }
    });
    const paint = (colour, below, cover) => {
      this.use(colour);
      for (let proc = 1; proc <= this.procs; proc++) {
        const [top, height] = this.band(proc);
        for (let x = 0, i = proc * columns; x < this.width; x++, i++) {
          if (cover[i]) pen.fillRect(x, top + height * (1 - (below?.[i] ?? 0)), 1, -Math.max(height * cover[i], 0.5));
        }
      }
    };
    paint('running', null, running);
    paint('spinning', running, spinning);
    paint('followed', null, followed);
  }

  drawMarks() {
    const { pen, replay } = this, size = Math.max(5, Math.floor(this.laneHeight * 0.28));
    pen.font = `${size}px sans-serif`;
    pen.textAlign = 'center';
    // One sort at a time, and the commonest first, so that it hides no other.
    for (const mark of Object.keys(MARK_GLYPHS).filter(m => this.marks.has(m))) {
      const drawnAt = new Float64Array(this.procs + 1).fill(-size), wanted = data.marks.map(m => m === mark);
      this.use(mark);
      for (let step = 0; step <= replay.last; step++) {
        if (!wanted[replay.steps.phrase[step]]) continue;
        const proc = replay.steps.proc[step] || 1, x = this.x(step); // what no processor did goes on the first
        const [top, height] = this.band(proc);
        if (proc > this.procs) continue;
        if (mark === 'lost') {
          const start = this.x(replay.stepAt(replay.steps.time[step] - replay.steps.duration[step]));
          pen.fillRect(start, top, Math.max(x - start, 1), height);
        } else if (x - drawnAt[proc] >= size * 0.7) {
          drawnAt[proc] = x;
          pen.fillText(MARK_GLYPHS[mark], x, top - size / 2);
        }
      }
    }
  }
}

