// Saying what a step did, and where a task is.

function whereIs(replay, task) {
  const { state, at } = replay.stateOf(About.task, task);
  if (data.explored && state !== State.absent && state !== State.parked) {
    return state === State.running ? labels.isRunningAlone : labels.isRunnable;
  }
  switch (state) {
    case State.running: return fill(labels.isRunning, procName(at));
    case State.queued:
    case State.front:
    case State.fresh: return fill(labels.isQueued, procName(at));
    case State.next: return fill(labels.isNext, procName(at));
    case State.global: return labels.isGlobal;
    case State.parked: return fill(labels.isParked, textOf(at));
    case State.blocked: return fill(labels.isBlocked, replay.machineName(at));
    default: return labels.isAbsent;
  }
}

function describeTask(replay, task) {
  const group = textOf(replay.tasks.group[task - 1]);
  return whereIs(replay, task) + (group && ` · ${fill(labels.inGroup, group)}`);
}

// taskChip returns a button that follows the task. main.js handles the click.
function taskChip(replay, task, name = replay.taskName(task)) {
  const chip = element('button', 'chip g', name);
  chip.dataset.task = task;
  chip.dataset.key = `task ${task}`;
  chip.title = `${replay.taskName(task)}: ${describeTask(replay, task)}`;
  chip.setAttribute('aria-pressed', task === replay.followed);
  return chip;
}

// sentenceOf has a twin in phrases.go.
function sentenceOf(replay, step) {
  const { steps } = replay;
  return data.sentences[steps.phrase[step]].split(/\{(\w+)\}/).map((part, i) => {
    if (i % 2 === 0) return part;
    const value = steps[part][step];
    switch (part) {
      case 'task':
      case 'by': return value ? taskChip(replay, value, replay.taskName(value, step - 1)) : '?';
      case 'proc':
      case 'victim': return element('b', 'p', procName(value));
      case 'machine': return element('b', 'm', replay.machineName(value));
      case 'note': return element('code', '', textOf(value));
      case 'duration': return formatTime(value);
      default: return String(value);
    }
  });
}

