// Making elements. Strings always become text nodes, never markup.

const byId = id => document.getElementById(id);

function element(tag, className, ...children) {
  const e = document.createElement(tag);
  if (className) e.className = className;
  e.append(...children);
  return e;
}

function button(className, onClick, ...children) {
  const e = element('button', className, ...children);
  e.addEventListener('click', onClick);
  return e;
}

// fill replaces {0}, {1} and so on.
const fill = (template, ...values) => template.replace(/\{(\d)\}/g, (_, i) => values[i]);

function formatTime(ns, decimals) {
  const [size, unit] = [[1e9, 's'], [1e6, 'ms'], [1e3, 'µs']].find(([size]) => ns >= size) ?? [1, 'ns'];
  return Number(decimals === undefined ? (ns / size).toPrecision(3) : (ns / size).toFixed(decimals)) + unit;
}

