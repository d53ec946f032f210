// The controls: what the buttons, keys and pointer do.

class Player {
  constructor(replay) {
    this.replay = replay;
    this.overview = new Overview(replay);
    this.frame = 0; // the pending animation frame, while playing
  }

  show(step) {
    const { replay } = this;
    const focused = document.activeElement?.dataset.task;
    const before = Math.abs(step - replay.step) === 1 ? chipPositions() : new Map();
    replay.seek(step);
    const position = fill(labels.position, replay.step.toLocaleString(), replay.last.toLocaleString());
    byId('position').textContent = data.scripted ? position : `${position} · ${formatTime(replay.steps.time[replay.step], 6)}`;
    byId('sentence').replaceChildren(...sentenceOf(replay, replay.step));
    byId('overview').setAttribute('aria-valuenow', replay.step);
    byId('overview').setAttribute('aria-valuetext', position);
    byId('following').hidden = !replay.followed;
    if (replay.followed) {
      byId('followed').replaceChildren(`${labels.following} `, taskChip(replay, replay.followed), ` ${describeTask(replay, replay.followed)}`);
    }
    drawDiagram(replay);
    drawArrow(replay);
    glide(before);
    for (const [i, line] of [...byId('story').children].entries()) line.setAttribute('aria-current', i === replay.step);
    this.overview.moveCursor();
    // The chips are new, so a keyboard user's place among them must be found again.
    if (focused) document.querySelector(`#diagram [data-task="${focused}"]`)?.focus({ preventScroll: true });
  }

  // go is show for what the user does, which stops the playing.
  go(step) {
    this.pause();
    this.show(step);
  }

  // neighbour returns the step that is n away, counting only the followed task's.
  neighbour(n) {
    const { replay } = this;
    if (!replay.followed) return Math.max(0, Math.min(replay.step + n, replay.last));
    let left = Math.abs(n), found = replay.step;
    replay.find(Math.sign(n), s => replay.involves(s, replay.followed) && (found = s, --left === 0));
    return found;
  }

  step(n) {
    this.go(this.neighbour(n));
  }

  toMark(direction) {
    this.go(this.replay.find(direction, s => this.replay.markOf(s)));
  }

  follow(task) {
    this.replay.followed = task;
    this.overview.draw();
    this.show(this.replay.step);
  }

  togglePlay() {
    if (this.frame) return this.pause();
    if (this.neighbour(1) === this.replay.step) this.show(0);
    let owed = 0.7, before; // the first step comes soon, to show that it is playing
    const tick = now => {
      owed += Math.min(now - (before ?? now), 250) / 1000 * byId('speed').value;
      before = now;
      if (owed >= 1) {
        this.show(this.neighbour(Math.floor(owed)));
        owed %= 1;
        if (this.neighbour(1) === this.replay.step) return this.pause();
      }
      this.frame = requestAnimationFrame(tick);
    };
    this.frame = requestAnimationFrame(tick);
    byId('play').textContent = labels.pause;
  }

  pause() {
    cancelAnimationFrame(this.frame);
    this.frame = 0;
    byId('play').textContent = labels.play;
  }
}

function bindPointer(player) {
  const { replay, overview } = player;
  const on = (id, type, handler) => byId(id).addEventListener(type, handler);
  on('back', 'click', () => player.step(-1));
  on('forward', 'click', () => player.step(1));
  on('play', 'click', () => player.togglePlay());
  on('nextMark', 'click', () => player.toMark(1));
  on('unfollow', 'click', () => player.follow(0));
  on('byStep', 'change', e => {
    overview.byStep = e.target.checked;
    overview.draw();
  });
  on('overview', 'pointerdown', e => {
    e.currentTarget.setPointerCapture(e.pointerId);
    player.go(overview.stepAt(e.clientX));
  });
  on('overview', 'pointermove', e => {
    if (e.currentTarget.hasPointerCapture(e.pointerId)) player.go(overview.stepAt(e.clientX));
  });
  document.addEventListener('click', e => {
    const task = Number(e.target.dataset?.task);
    if (task) player.follow(task === replay.followed ? 0 : task);
  });
  byId('nextMark').disabled = overview.marks.size === 0;
}

function bindKeys(player) {
  const { replay } = player, jump = Math.ceil(replay.last / 20);
  const actions = {
    ArrowLeft: () => player.step(-1),
    ArrowRight: () => player.step(1),
    PageUp: () => player.go(replay.step - jump),
    PageDown: () => player.go(replay.step + jump),
    Home: () => player.go(0),
    End: () => player.go(replay.last),
    '[': () => player.toMark(-1),
    ']': () => player.toMark(1),
    ' ': () => player.togglePlay(),
    f: () => player.follow(replay.steps.task[replay.step]),
    Escape: () => player.follow(0),
  };
  document.addEventListener('keydown', e => {
    const action = actions[e.key.length === 1 ? e.key.toLowerCase() : e.key];
    const controlWantsIt = e.target.matches('select') || e.key === ' ' && e.target.matches('button, input');
    if (!action || controlWantsIt || e.ctrlKey || e.metaKey || e.altKey) return;
    e.preventDefault();
    action();
  });
}

try {
  const replay = new Replay(await loadTables()), player = new Player(replay);
  drawSummary((time, task) => {
    player.go(replay.stepAt(time));
    player.follow(task);
    scrollTo(0, 0);
  });
  if (data.scripted) drawStory(replay, step => player.go(step));
  bindPointer(player);
  bindKeys(player);
  byId('overview').setAttribute('aria-valuemax', replay.last);
  document.querySelector('main').hidden = false;
  player.follow(0);
  new ResizeObserver(() => {
    if (byId('lanes').clientWidth - player.overview.left !== player.overview.width) player.follow(replay.followed);
  }).observe(byId('overview'));
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => player.overview.draw());
  document.body.dataset.state = 'ready';
} catch (error) {
  byId('warnings').append(element('p', '', labels.failed + error));
  document.body.dataset.state = 'failed';
}
