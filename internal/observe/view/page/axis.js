// The timeline's scale: which part of the trace is in view, by time or by step.

class Axis {
  constructor(replay, byStep) {
    this.replay = replay;
    this.width = 1; // in pixels
    this.reset(byStep);
  }

  reset(byStep = this.byStep) {
    this.byStep = byStep;
    [this.start, this.end] = byStep ? [0, this.replay.last + 1] : [data.from, Math.max(data.to, data.from + 1)];
    [this.low, this.high] = [this.start, this.end];
  }

  get length() {
    return this.high - this.low;
  }

  // valueOfStep takes the step after the last for the end.
  valueOfStep(step) {
    return step > this.replay.last ? this.end : this.byStep ? step : this.replay.steps.time[step];
  }

  valueAt(x) {
    return this.low + this.length * x / this.width;
  }

  pixel(value) {
    return this.width * (value - this.low) / this.length;
  }

  x(step) {
    return this.pixel(this.valueOfStep(step));
  }

  xOfTime(time) {
    return this.byStep ? this.x(this.replay.stepAt(time)) : this.pixel(time);
  }

  stepAt(x) {
    return this.byStep ? Math.round(this.valueAt(x)) : this.replay.stepAt(this.valueAt(x));
  }

  // steps returns the first and the last of those that bear on what is in view.
  steps() {
    const { replay, low, high } = this;
    return this.byStep ? [Math.floor(low), Math.min(Math.ceil(high), replay.last)] : [replay.stepAt(low - 1), replay.stepAt(high)];
  }

  shows(step) {
    const value = this.valueOfStep(step);
    return value >= this.low && value <= this.high;
  }

  view(low, length) {
    this.low = Math.max(this.start, Math.min(low, this.end - length));
    this.high = Math.min(this.low + length, this.end);
  }

  // zoom keeps what is at x where it is.
  zoom(factor, x) {
    const length = Math.min(Math.max(this.length / factor, this.byStep ? 4 : 100), this.end - this.start);
    this.view(this.valueAt(x) - length * x / this.width, length);
  }

  pan(pixels) {
    this.view(this.valueAt(pixels), this.length);
  }

  centre(step) {
    this.view(this.valueOfStep(step) - this.length / 2, this.length);
  }

  // label writes a value with enough figures to tell it from its neighbours.
  label(value) {
    if (!this.byStep) return formatTime(value, 9);
    return data.scripted || data.explored ? String(value) : formatTime(this.replay.steps.time[value], 6);
  }

  describe() {
    const [first, last] = this.steps(), unit = 10 ** Math.max(Math.floor(Math.log10(this.length)) - 2, 0);
    const ends = this.byStep ? [first, last] : [this.low, this.high].map(value => Math.round(value / unit) * unit);
    return fill(labels.showing, ...ends.map(value => this.label(value)));
  }

  // ticks returns labels at round steps or round times, each with its x.
  ticks() {
    const to = this.byStep ? Math.min(this.high, this.replay.last) : this.high, all = [];
    const least = Math.max(this.length / this.width * (data.scripted || data.explored ? 50 : 110), 1);
    const gap = [1, 2, 5, 10].map(n => n * 10 ** Math.floor(Math.log10(least))).find(gap => gap >= least);
    for (let at = Math.ceil(this.low / gap) * gap; at <= to && all.length < 100; at += gap) all.push([this.pixel(at), this.label(at)]);
    return all;
  }
}

