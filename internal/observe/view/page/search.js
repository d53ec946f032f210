// Finding a task by any name that it has had.

// findTasks returns each name that matches, with its task and, if it is a later name, the step that gave it.
function findTasks(replay, matches) {
  const found = [], { tasks, renames } = replay;
  for (let row = 0; row < tasks.name.length; row++) {
    const name = aliasIn(tasks, row);
    if (matches(name)) found.push({ name, task: row + 1 });
  }
  for (let row = 0; row < renames.name.length; row++) {
    const name = aliasIn(renames, row);
    if (matches(name)) found.push({ name, task: renames.task[row], step: renames.step[row] });
  }
  return found;
}

function bindSearch(player) {
  const { replay } = player, input = byId('search');
  const visit = ({ task, step }) => {
    for (let s = 0; step === undefined; s++) if (s === replay.last || replay.involves(s, task)) step = s;
    player.visit(step, task);
  };
  const update = () => {
    const typed = input.value.trim(), found = typed ? findTasks(replay, matcher(typed)) : [];
    const exact = found.findIndex(({ name }) => name === typed); // G1 before G10
    if (exact > 0) found.unshift(...found.splice(exact, 1));
    byId('matches').textContent = typed && fill(labels.matches, found.length.toLocaleString());
    byId('found').hidden = found.length === 0;
    paged(byId('found'), found, match => button('chip g', () => visit(match), match.name), 50);
  };
  input.addEventListener('input', update);
  input.addEventListener('keydown', e => {
    if (e.isComposing) return;
    if (e.key === 'Enter') byId('found').querySelector('.chip')?.click();
    if (e.key === 'Escape') {
      input.value = '';
      update();
      byId('overview').focus();
    }
  });
}

