// The timeline: a lane for each processor or, for a test, for each task. As the cursor moves
// it is drawn again only if it must pan.

const MAX_DRAWN_PROCS = 128;
const MAX_TASK_LANES = 24; // past this, a test's tasks share one
const FEW_STEPS = 300; // in view; up to this, every run is drawn by itself
const MARK_GLYPHS = { steal: '▼', handoff: '◆', spill: '▲', throttle: '■', stall: '✖', lost: '▒', switch: '▼' };

class Overview {
  constructor(replay) {
    this.replay = replay;
    this.canvas = byId('lanes');
    this.byTask = data.explored && replay.tasks.name.length <= MAX_TASK_LANES;
    this.lanes = Math.max(this.byTask ? replay.tasks.name.length : Math.min(data.procs, MAX_DRAWN_PROCS), 1);
    const isBrief = replay.last <= FEW_STEPS && data.to - data.from < 10e6; // or even spacing would hide what took long
    this.axis = new Axis(replay, byId('byStep').checked = data.explored || data.scripted || isBrief);
    this.marks = new Set();
    this.bars = []; // the steps that end one
    for (let s = 0; s <= replay.last; s++) {
      if (replay.markOf(s)) this.marks.add(replay.markOf(s));
      if (data.bars[replay.steps.phrase[s]]) this.bars.push(s);
    }
    const keys = [['running', '█'], ...(data.explored ? [] : [['spinning', '▃']]), ['followed', '█'], ...[...this.marks].map(m => [m, MARK_GLYPHS[m]])];
    byId('legend').append(...keys.map(([name, glyph]) => {
      const key = element('i', '', glyph);
      key.style.color = `var(--${name})`;
      return element('li', '', key, labels[name]);
    }));
  }

  xOf(pointer) {
    return pointer.clientX - this.canvas.getBoundingClientRect().left - this.left;
  }

  // nameAt returns the whole name of the run or the lane under the pointer, or ''.
  nameAt(pointer) {
    const x = this.xOf(pointer), lane = Math.ceil((pointer.clientY - this.canvas.getBoundingClientRect().top) / this.laneHeight);
    if (x < 0) return lane >= 1 && lane <= this.lanes ? this.laneName(lane) : '';
    return this.named.find(run => run.lane === lane && run.from <= x && x < run.to)?.name ?? '';
  }

  laneName(lane) {
    return this.byTask ? this.replay.taskName(lane, this.replay.last) : data.explored ? '' : procName(lane);
  }

  // zoom is about x or, by default, the cursor if that is in view.
  zoom(factor, x) {
    const { axis, replay } = this;
    axis.zoom(factor, x ?? (axis.shows(replay.step) ? axis.x(replay.step) : axis.width / 2));
    this.draw();
  }

  pan(pixels) {
    this.axis.pan(pixels);
    this.draw();
  }

  showAll(byStep) {
    this.axis.reset(byStep);
    this.draw();
  }

  revealCursor() {
    if (this.axis.shows(this.replay.step)) return this.moveCursor();
    this.axis.centre(this.replay.step);
    this.draw();
  }

  moveCursor() {
    byId('cursor').hidden = !this.axis.shows(this.replay.step);
    byId('cursor').style.left = `${this.left + this.axis.x(this.replay.step)}px`;
  }

  draw() {
    const { canvas, axis } = this, scale = devicePixelRatio;
    this.laneHeight = this.byTask ? 26 : Math.max(4, Math.min(44, Math.floor(320 / this.lanes)));
    this.left = this.byTask ? Math.min(180, Math.floor(canvas.clientWidth / 4)) : 38;
    this.drawnWidth = canvas.clientWidth;
    axis.width = Math.max(canvas.clientWidth - this.left, 1);
    const height = this.lanes * this.laneHeight + 20;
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
    const [first, last] = axis.steps();
    this.named = [];
    if (last - first <= FEW_STEPS) this.drawEachRun(); else this.drawDensity();
    this.drawNames();
    this.drawBars();
    this.drawMarks();
    this.moveCursor();
    byId('showing').textContent = axis.describe();
  }

  // band returns the top and height of the part of a lane that is below its marks.
  band(lane) {
    const above = Math.floor(this.laneHeight * 0.32);
    return [(lane - 1) * this.laneHeight + above, this.laneHeight - above - 1];
  }

  // fit cuts the middle out of a name that is too wide, since its end often tells it from others.
  fit(name, width) {
    const fits = text => this.pen.measureText(text).width <= width;
    if (fits(name)) return name;
    const letters = [...name];
    const cut = n => `${letters.slice(0, n - (n >> 1)).join('')}…${letters.slice(letters.length - (n >> 1)).join('')}`;
    const most = lastThat(letters.length, n => fits(cut(n)));
    return most < 3 ? '' : cut(most);
  }

  drawFrame() {
    const { pen } = this, { width } = this.axis;
    for (let lane = 1; lane <= this.lanes; lane++) {
      const [top, height] = this.band(lane);
      this.use('well');
      pen.fillRect(0, top, width, height);
      this.use(this.byTask ? 'g' : 'p');
      if ((lane - 1) % Math.ceil(13 / this.laneHeight) > 0) continue;
      const name = this.laneName(lane);
      pen.fillText(this.byTask ? this.fit(name, this.left - 6) : name, -this.left, Math.max(top + height / 2, 6));
    }
    this.use('faint');
    for (const [x, text] of this.axis.ticks()) {
      pen.textAlign = x < 30 ? 'left' : x > width - 30 ? 'right' : 'center';
      pen.fillText(text, x, this.lanes * this.laneHeight + 12);
    }
  }

  // spans calls visit(lane, from, to, state, task) for each run and spin in view, in pixels.
  // It lists in named those runs that are wide enough to point at.
  spans(visit) {
    const { replay, axis } = this, { about, who, state, at } = replay.changes, [first, last] = axis.steps();
    const procs = this.byTask ? data.procs : this.lanes;
    const since = new Int32Array(procs + 1).fill(first), open = new Int32Array(procs + 1).fill(-1);
    const isDrawn = c => about[c] === About.proc && who[c] <= procs;
    for (let c = replay.changesEnd(first) - 1, unknown = procs; c >= 0 && unknown > 0; c--) {
      if (isDrawn(c) && open[who[c]] < 0) {
        open[who[c]] = c;
        unknown--;
      }
    }
    const close = (proc, step) => {
      const c = open[proc];
      if (c < 0 || state[c] !== State.running && state[c] !== State.spinning) return;
      const from = Math.max(axis.x(since[proc]), 0), to = Math.min(axis.x(step), axis.width), lane = this.byTask ? at[c] : proc;
      if (from > to) return;
      visit(lane, from, to, state[c], at[c]);
      if (at[c] && to - from >= 3) this.named.push({ lane, from, to, name: replay.taskName(at[c], since[proc]) });
    };
    for (let step = first + 1, c = replay.changesEnd(first); step <= last; step++) {
      for (const end = replay.changesEnd(step); c < end; c++) {
        if (!isDrawn(c)) continue;
        close(who[c], step);
        since[who[c]] = step;
        open[who[c]] = c;
      }
    }
    for (let proc = 1; proc <= procs; proc++) close(proc, last + 1);
  }

  drawEachRun() {
    this.spans((lane, from, to, state, task) => {
      const [top, height] = this.band(lane), part = state === State.spinning ? 0.4 : 1;
      this.use(state === State.spinning ? 'spinning' : task === this.replay.followed ? 'followed' : 'running');
      this.pen.fillRect(from, top + height * (1 - part), Math.max(to - from - 1, 1), height * part);
    });
  }

  // drawDensity makes each pixel's column as tall as the lane was busy in it.
  drawDensity() {
    const { pen, replay } = this, { width } = this.axis, columns = Math.ceil(width) + 1;
    const [running, spinning, followed] = [0, 1, 2].map(() => new Float32Array(columns * (this.lanes + 1)));
    this.spans((lane, from, to, state, task) => {
      const cover = state === State.running ? running : spinning;
      for (let x = Math.floor(from); x <= to; x++) {
        cover[lane * columns + x] += Math.min(to, x + 1) - Math.max(from, x);
        if (task && task === replay.followed) followed[lane * columns + x] = 1;
      }
    });
    const paint = (colour, below, cover) => {
      this.use(colour);
      for (let lane = 1; lane <= this.lanes; lane++) {
        const [top, height] = this.band(lane);
        for (let x = 0, i = lane * columns; x < width; x++, i++) {
          if (cover[i]) pen.fillRect(x, top + height * (1 - (below?.[i] ?? 0)), 1, -Math.max(height * cover[i], 0.5));
        }
      }
    };
    paint('running', null, running);
    paint('spinning', running, spinning);
    paint('followed', null, followed);
  }

  drawNames() {
    const { pen } = this;
    pen.textAlign = 'left';
    this.use('panel');
    for (const { lane, from, to, name } of this.named) {
      const [top, height] = this.band(lane);
      if (height < 12 || to - from < 24 || this.byTask && name === this.laneName(lane)) continue;
      pen.fillText(this.fit(name, to - from - 11), from + 6, top + height / 2 + 1);
      pen.fillRect(to - 1, top, 1, height);
    }
  }

  // drawBars shows how long each stall and each gap lasted.
  drawBars() {
    const { axis } = this, { steps } = this.replay;
    for (const step of this.bars) {
      const bar = data.bars[steps.phrase[step]], [top, height] = this.band(steps.proc[step]);
      const from = Math.max(axis.xOfTime(steps.time[step] - steps.duration[step]), 0), to = Math.min(axis.x(step), axis.width);
      if (steps.proc[step] > this.lanes || from > to) continue;
      this.use(bar);
      this.pen.fillRect(from, top, Math.max(to - from, 1), bar === 'lost' ? height : Math.min(4, height));
    }
  }

  drawMarks() {
    const { pen, axis } = this, { steps } = this.replay, [first, last] = axis.steps();
    const size = Math.max(5, Math.floor(this.laneHeight * (this.byTask ? 0.4 : 0.28)));
    pen.font = `${size}px sans-serif`;
    pen.textAlign = 'center';
    // One sort at a time, and the commonest first, so that it hides no other.
    for (const mark of Object.keys(MARK_GLYPHS).filter(m => this.marks.has(m))) {
      const drawnAt = new Float64Array(this.lanes + 1).fill(-size), wanted = data.marks.map(m => m === mark);
      this.use(mark);
      for (let step = first; step <= last; step++) {
        if (!wanted[steps.phrase[step]]) continue;
        const lane = steps[this.byTask ? 'task' : 'proc'][step] || 1, x = axis.x(step); // what no processor did goes on the first
        if (lane > this.lanes || x < 0 || x - drawnAt[lane] < size * 0.7) continue;
        drawnAt[lane] = x;
        pen.fillText(MARK_GLYPHS[mark], x, this.band(lane)[0] - size / 2);
      }
    }
  }
}

