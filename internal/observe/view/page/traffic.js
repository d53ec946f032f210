// The messages between a test's hosts: a column for each host, and a row for each message.

function drawTraffic({ hosts, messages }, visit) {
  const drawMessage = ({ from, to, at, bytes, sent, took }) => {
    const arrow = element('span', to < from ? 'arrow back' : 'arrow');
    arrow.style.left = `${100 * (Math.min(from, to) + 0.5) / hosts.length}%`;
    arrow.style.width = `${100 * Math.abs(to - from) / hosts.length}%`;
    const what = fill(took ? labels.arrived : labels.neverArrived, hosts[from], hosts[to], bytes.toLocaleString(), took);
    return button(took ? 'plain message' : 'plain message lost', () => visit(at, 0),
      element('span', 'sent', sent), element('span', 'wires', arrow), element('span', 'label', what));
  };
  const header = element('div', '', element('span', 'hint', labels.sentAt), element('div', '', ...hosts.map(host => element('b', 'host', host))));
  header.id = 'hosts';
  const section = byId('traffic');
  section.style.setProperty('--hosts', hosts.length);
  section.append(element('h2', '', labels.messages), element('div', 'panel', header, paged(element('div'), messages, drawMessage, 200)));
  section.hidden = false;
}

