// Lists that may be too long to draw at once.

// paged fills a container with the first items, and a button that adds as many again.
function paged(container, items, draw, size) {
  const add = from => {
    const drawn = items.slice(from, from + size).map((item, i) => draw(item, from + i)), left = items.length - from - size;
    container.append(...drawn);
    if (left > 0) {
      const more = button('more', () => {
        more.remove();
        const first = add(from + size), control = 'button, summary';
        (first.matches(control) ? first : first.querySelector(control) ?? container.querySelector(':scope > .more'))?.focus();
      }, fill(labels.more, Math.min(left, size).toLocaleString()));
      container.append(more);
    }
    return drawn[0];
  };
  container.replaceChildren();
  add(0);
  return container;
}

// matcher returns a test of whether a name has what was typed in it, in either case.
function matcher(typed) {
  const wanted = typed.trim().toLowerCase();
  return name => name.toLowerCase().includes(wanted);
}

// showAll opens the whole of one of the diagram's lists.
function showAll(title, list, { name, draw }) {
  const filter = byId('filter');
  filter.value = '';
  filter.oninput = () => {
    const matches = matcher(filter.value), shown = list.filter(item => matches(name(item)));
    byId('allTitle').replaceChildren(title, element('span', 'count', shown.length.toLocaleString()));
    paged(byId('allChips'), shown, draw, 500);
  };
  filter.oninput();
  byId('all').showModal();
}

