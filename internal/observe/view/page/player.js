// The cursor, and all that is drawn afresh when it moves.

class Player {
  constructor(replay) {
    this.replay = replay;
    this.overview = new Overview(replay);
    this.diagram = new Diagram(replay);
    this.frame = 0; // the pending animation frame, while playing
  }

  show(step) {
    const { replay } = this;
    const focused = document.activeElement?.dataset.key, area = document.activeElement?.closest('#diagram, #sentence, #followed');
    const before = Math.abs(step - replay.step) === 1 ? chipPositions() : new Map();
    const moved = step !== replay.step;
    replay.seek(step);
    const position = fill(labels.position, replay.step.toLocaleString(), replay.last.toLocaleString());
    byId('position').textContent = [position, ...this.clock()].join(' · ');
    byId('sentence').replaceChildren(...sentenceOf(replay, replay.step));
    byId('overview').setAttribute('aria-valuenow', replay.step);
    byId('overview').setAttribute('aria-valuetext', position);
    byId('following').hidden = !replay.followed;
    if (replay.followed) {
      byId('followed').replaceChildren(`${labels.following} `, taskChip(replay, replay.followed), ` ${describeTask(replay, replay.followed)}`);
    }
    this.diagram.draw();
    drawArrow(replay);
    glide(before);
    for (const [i, line] of [...byId('story').children].entries()) line.firstChild.setAttribute('aria-current', i === replay.step);
    if (moved) this.overview.revealCursor(); else this.overview.moveCursor();
    // The chips are new, so a keyboard user's place among them must be found again.
    if (area) ([...area.querySelectorAll('[data-key]')].find(e => e.dataset.key === focused) ?? byId('overview')).focus({ preventScroll: true });
  }

  // clock returns the time at the cursor, in a list that is empty if times mean nothing.
  clock() {
    const { steps, step } = this.replay;
    if (data.explored) return [fill(labels.virtual, formatTime(steps.clock[step], 6))];
    return data.scripted ? [] : [formatTime(steps.time[step], 6)];
  }

  // visit is for a link from elsewhere on the page. A task of 0 leaves none followed.
  visit(step, task) {
    this.go(step);
    this.follow(task);
    byId('timeline').scrollIntoView();
    byId('overview').focus({ preventScroll: true });
  }

  drawAllProcs() {
    this.diagram.drawnProcs = this.overview.lanes = data.procs;
    this.follow(this.replay.followed);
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

