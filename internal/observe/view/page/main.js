// The controls: what the buttons, keys and pointer do.

function bindButtons(player) {
  const { replay, overview } = player;
  const actions = {
    back: () => player.step(-1),
    forward: () => player.step(1),
    play: () => player.togglePlay(),
    nextMark: () => player.toMark(1),
    unfollow: () => {
      player.follow(0);
      byId('overview').focus({ preventScroll: true }); // since the button goes
    },
    zoomIn: () => overview.zoom(2),
    zoomOut: () => overview.zoom(1 / 2),
    zoomAll: () => overview.showAll(),
    panLeft: () => overview.pan(-overview.axis.width / 2),
    panRight: () => overview.pan(overview.axis.width / 2),
    close: () => byId('all').close(),
    moreProcs: () => player.drawAllProcs(),
  };
  document.addEventListener('click', ({ target }) => {
    const task = Number(target.dataset?.task);
    if (task) {
      byId('all').close();
      player.follow(task === replay.followed ? 0 : task);
    } else if (target.matches('button.more[aria-haspopup]')) {
      player.pause(); // or the list would soon be out of date
    } else {
      actions[target.id]?.();
    }
  });
  byId('byStep').addEventListener('change', e => overview.showAll(e.target.checked));
  byId('nextMark').disabled = overview.marks.size === 0;
}

function bindPointer(player) {
  const { overview } = player, area = byId('overview');
  let panFrom; // where the pointer last was, in a drag that pans
  const scrub = e => player.go(overview.axis.stepAt(Math.max(0, Math.min(overview.xOf(e), overview.axis.width))));
  area.addEventListener('pointerdown', e => {
    area.setPointerCapture(e.pointerId);
    panFrom = e.shiftKey ? e.clientX : undefined;
    if (!e.shiftKey) scrub(e);
  });
  area.addEventListener('pointermove', e => {
    if (!area.hasPointerCapture(e.pointerId)) {
      area.title = overview.nameAt(e);
    } else if (panFrom === undefined) {
      scrub(e);
    } else {
      overview.pan(panFrom - e.clientX);
      panFrom = e.clientX;
    }
  });
  // A pinch on a touchpad comes as the wheel with Ctrl. The plain wheel still scrolls the page.
  area.addEventListener('wheel', e => {
    const pixels = e.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 20;
    if (e.ctrlKey || e.metaKey) overview.zoom(2 ** (-e.deltaY * pixels / 120), overview.xOf(e));
    else if (e.shiftKey || Math.abs(e.deltaX) > Math.abs(e.deltaY)) overview.pan((e.deltaX || e.deltaY) * pixels);
    else return;
    e.preventDefault();
  }, { passive: false });
}

function bindKeys(player) {
  const { replay } = player, jump = Math.ceil(replay.last / 20), press = id => byId(id).click();
  const actions = {
    ArrowLeft: e => e.shiftKey ? press('panLeft') : player.step(-1),
    ArrowRight: e => e.shiftKey ? press('panRight') : player.step(1),
    PageUp: () => player.go(replay.step - jump),
    PageDown: () => player.go(replay.step + jump),
    Home: () => player.go(0),
    End: () => player.go(replay.last),
    '[': () => player.toMark(-1),
    ']': () => player.toMark(1),
    ' ': () => player.togglePlay(),
    '+': () => press('zoomIn'),
    '=': () => press('zoomIn'),
    '-': () => press('zoomOut'),
    0: () => press('zoomAll'),
    '/': () => byId('search').focus(),
    f: () => player.follow(replay.steps.task[replay.step]),
    Escape: () => player.follow(0),
  };
  document.addEventListener('keydown', e => {
    const action = actions[e.key.length === 1 ? e.key.toLowerCase() : e.key];
    const controlWantsIt = e.target.matches('select, [type=search], dialog, dialog *, #ending *')
      || e.key === ' ' && e.target.matches('button, input');
    if (!action || controlWantsIt || e.ctrlKey || e.metaKey || e.altKey) return;
    e.preventDefault();
    action(e);
  });
}

try {
  const replay = new Replay(await loadTables()), player = new Player(replay), { ending, traffic } = data.summary;
  const visit = (time, task) => player.visit(replay.stepAt(time), task);
  drawSummary(visit);
  if (data.scripted) drawStory(replay, step => player.go(step));
  if (traffic) drawTraffic(traffic, visit);
  if (ending) {
    new Ending(ending, visit).draw();
    if (!ending.passed) replay.seek(replay.stepAt(ending.at));
  }
  bindButtons(player);
  bindPointer(player);
  bindKeys(player);
  bindSearch(player);
  byId('overview').setAttribute('aria-valuemax', replay.last);
  document.querySelector('main').hidden = false;
  player.follow(0);
  new ResizeObserver(() => {
    if (byId('lanes').clientWidth !== player.overview.drawnWidth) player.follow(replay.followed);
  }).observe(byId('overview'));
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => player.overview.draw());
  document.body.dataset.state = 'ready';
} catch (error) {
  byId('warnings').append(element('p', '', labels.failed + error));
  document.body.dataset.state = 'failed';
}
