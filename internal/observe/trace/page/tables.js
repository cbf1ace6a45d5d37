// The summary of utilisation, and the list of waits.

// fillTable aligns to the right the columns from the one at firstNumber on.
function fillTable(id, head, rows, firstNumber) {
  const line = (tag, cells) => element("tr", {}, ...cells.map((cell, i) => element(tag, { class: i >= firstNumber ? "number" : "" }, cell)));
  patch(byId(id), ...rows.length > 0 ? [line("th", head), ...rows.map(row => line("td", row))] : []);
}

function showSummary(trace, from, to) {
  const pes = trace.pes.map(pe => ({ pe, ...sharesOf(pe, pe.lanes[0], from, to) })).filter(({ length }) => length > 0);
  const step = (to - from) / 100, partial = pes.some(({ away }) => away >= 0.005);
  patch(byId("range"), `from ${formatTime(from, step, to)} to ${formatTime(to, step)}`);
  patch(byId("balance"), describeBalance(trace, pes));
  const rows = pes.map(({ pe, shares, away }) => [`PE ${pe.number}`, ...[...STACKED.map(state => shares[state]), ...partial ? [away] : []].map(formatShare)]);
  fillTable("shares", ["", "working", "input", "output", "idle", ...partial ? ["away"] : []], rows, 1);
}

// onlyCoordinates reports whether a PE is PE 0, and has run none of the processes that the others have.
function onlyCoordinates(pe, all) {
  if (pe.number !== 0) return false;
  const own = new Set(pe.lanes.slice(1).map(lane => lane.name));
  return !all.some(other => other !== pe && other.lanes.some(lane => own.has(lane.name)));
}

// The busiest PE is the one that worked longest. One that came late or left early may have a
// greater share of its own time, and is no measure of the balance either. Nor is a coordinator,
// unless it is the bottleneck.
function describeBalance(trace, pes) {
  const worked = pe => pe.times[WORKING];
  if (sum(pes, worked) <= 0) return "No PE worked.";
  const busiest = pes.reduce((most, pe) => worked(pe) > worked(most) ? pe : most);
  const workers = pes.filter(entry => entry === busiest || !onlyCoordinates(entry.pe, trace.pes));
  const steady = workers.filter(({ away }) => away < 0.05);
  const who = workers.length < pes.length ? "The PEs other than PE 0" : "The PEs";
  const text = `${who} worked ${formatShare(sum(workers, worked) / sum(workers, pe => pe.length))} of the time that they were in the job. ` +
    `The busiest, PE ${busiest.pe.number}, worked for ${formatTime(worked(busiest))}`;
  if (steady.length < 2 || !steady.includes(busiest)) return `${text}.`;
  const ratio = worked(busiest) / (sum(steady, worked) / steady.length);
  const among = steady.length < workers.length ? " of those that were there throughout" : "";
  const without = workers.length < pes.length ? ", without PE 0, which ran none of the workers' processes" : "";
  return `${text}: ${ratio.toFixed(2)} times the mean${among}${without}.`;
}

function showWaits(trace) {
  const FOR_ROOM = 1;
  byId("waits").hidden = trace.costs.length === 0;
  fillTable("costs", ["process", "waited for", "time", "waits"], trace.costs.map(cost => [
    `${cost.Process} on PE\u00a0${cost.PE}`,
    (cost.Kind === FOR_ROOM ? "room in " : "") + cost.What + (cost.Peer < 0 ? "" : ` ${cost.Kind === FOR_ROOM ? "to" : "from"} PE\u00a0${cost.Peer}`),
    formatTime(cost.Time / 1e3), formatNumber(cost.Waits),
  ]), 2);
}
