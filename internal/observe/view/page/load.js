// Unpacking the tables that columns.go wrote.

const data = JSON.parse(byId('data').textContent);
const labels = data.labels;
const State = Object.fromEntries(data.states.map((name, i) => [name, i]));
const About = { task: 0, machine: 1, proc: 2 };

async function unpack(base64) {
  const text = atob(base64);
  const zipped = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) zipped[i] = text.charCodeAt(i);
  const stream = new Blob([zipped]).stream().pipeThrough(new DecompressionStream('gzip'));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

// readColumn fills values with varints, and returns the offset after them.
function readColumn(bytes, offset, values) {
  for (let i = 0; i < values.length; i++) {
    let value = 0, scale = 1, byte;
    do {
      byte = bytes[offset++];
      value += (byte & 127) * scale;
      scale *= 128;
    } while (byte >= 128);
    values[i] = value;
  }
  return offset;
}

function runningTotals(Type, values) {
  const totals = new Type(values.length);
  for (let i = 0, sum = 0; i < values.length; i++) totals[i] = sum += values[i];
  return totals;
}

async function loadTables() {
  const bytes = await unpack(byId('packed').textContent);
  byId('packed').remove();
  const tables = {};
  let offset = 0;
  for (const { table, name, length, max } of data.columns) {
    const Type = max < 2 ** 8 ? Uint8Array : max < 2 ** 32 ? Uint32Array : Float64Array;
    offset = readColumn(bytes, offset, (tables[table] ??= {})[name] = new Type(length));
  }
  tables.steps.time = runningTotals(Float64Array, tables.steps.delay);
  tables.steps.firstChange = runningTotals(Uint32Array, tables.steps.changes);
  if (data.explored) tables.steps.clock = runningTotals(Float64Array, tables.steps.tick);
  return tables;
}

