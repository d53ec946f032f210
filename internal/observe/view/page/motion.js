// Showing what moved: an arrow that stays, and a glide that does not.

// A spinning machine is drawn twice, and glides on its processor.
const gliders = () => [...byId('diagram').querySelectorAll('[data-who]:not(#spinningMachines *)')];

function chipPositions() {
  return new Map(gliders().map(chip => [chip.dataset.who, chip.getBoundingClientRect()]));
}

// glide slides each chip from where it was drawn before.
function glide(before) {
  if (matchMedia('(prefers-reduced-motion: reduce)').matches) return;
  for (const chip of gliders()) {
    const from = before.get(chip.dataset.who), to = chip.getBoundingClientRect();
    if (from) chip.animate({ transform: [`translate(${from.x - to.x}px, ${from.y - to.y}px)`, 'none'] }, { duration: 300, easing: 'ease-out' });
  }
}

// placeOf returns the list in the diagram that holds the tasks in a state, if it is drawn.
function placeOf({ state, at }) {
  const row = { running: 'running', next: 'nextSlot', queued: 'localQueue', front: 'localQueue', fresh: 'localQueue' }[data.states[state]];
  const box = { global: 'globalQueue', parked: 'parkedTasks', blocked: 'blockedMachines' }[data.states[state]];
  return row ? document.querySelector(`#${procName(at)} .${row} .chips`) : box && document.querySelector(`#${box} .chips`);
}

// drawArrow points from where the step's tasks were to the first of them. They
// all make the same move.
function drawArrow(replay) {
  byId('moves').removeAttribute('d');
  const chip = byId('diagram').querySelector('.chip.g.changed');
  const place = chip && placeOf(replay.taskBefore(Number(chip.dataset.task)));
  if (!place || place.contains(chip)) return;
  const origin = byId('picture').getBoundingClientRect(), box = place.getBoundingClientRect();
  // It starts in the empty part of the list, so as not to seem to come from another task.
  const from = [Math.min(place.lastChild?.getBoundingClientRect().right ?? box.x + 24, box.right - 16) + 10, middleOf(box)];
  const curve = place.closest('.proc')?.contains(chip) ? hook : arc;
  const [start, ...rest] = curve(from, chip.getBoundingClientRect()).map(([x, y]) => `${x - origin.x} ${y - origin.y}`);
  byId('moves').setAttribute('d', `M${start} C${rest.join(' ')}`);
}

const middleOf = box => box.y + box.height / 2;

// hook and arc return the four points of a curve. A hook joins two rows of one
// processor, round their right ends.
function hook([x0, y0], to) {
  const x1 = to.right + 4, bend = Math.max(x0, x1) + 40;
  return [[x0, y0], [bend, y0], [bend, middleOf(to)], [x1, middleOf(to)]];
}

function arc([x0, y0], to) {
  const x1 = to.x + to.width / 2, [y1, pull] = middleOf(to) > y0 + 16 ? [to.y - 3, -40] : [to.bottom + 3, 34];
  return [[x0, y0], [x0 + (x1 < x0 + 100 ? 120 : (x1 - x0) / 2), y0], [x1, y1 + pull], [x1, y1]];
}

