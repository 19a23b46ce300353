// Matches an edited list's unnamed entries with those before the edit.

/** Each value inside an entry, with the keys that lead to it. */
const leavesOf = (value, path = "") =>
  typeof value === "object" && value
    ? Object.entries(value).flatMap(([key, each]) => leavesOf(each, `${path}/${key}`))
    : [`${path}=${value}`];

/** The pairs of places in a longest run that two lists of texts share. */
function sharedRun(old, now) {
  const longest = Array.from({ length: old.length + 1 }, () => Array(now.length + 1).fill(0));
  for (let o = old.length - 1; o >= 0; o--)
    for (let n = now.length - 1; n >= 0; n--)
      longest[o][n] =
        old[o] === now[n] ? longest[o + 1][n + 1] + 1 : Math.max(longest[o + 1][n], longest[o][n + 1]);
  const pairs = [];
  for (let o = 0, n = 0; o < old.length && n < now.length;) {
    if (old[o] === now[n]) pairs.push([o++, n++]);
    else if (longest[o + 1][n] >= longest[o][n + 1]) o++;
    else n++;
  }
  return pairs;
}

/** For each entry of `now`, its place in `old`, or -1 if it is new. An entry never changes its `kindOf`. */
export function matchEntries(old, now, kindOf) {
  const [before, after] = [old, now].map((entries) => entries.map((each) => leavesOf(each).sort()));
  const places = now.map(() => -1);
  const pair = (o, n) => places[n] < 0 && !places.includes(o) && (places[n] = o);
  now.forEach((entry, n) => old.forEach((each, o) => each === entry && pair(o, n)));
  const distance = ({ o, n }) => Math.abs(o - n);
  const pairs = old.flatMap((one, o) =>
    now.flatMap((other, n) => {
      const shared = before[o].filter((leaf) => after[n].includes(leaf)).length;
      const likeness = shared / Math.max(1, before[o].length, after[n].length);
      const isNamesake = Boolean(one?.name) && one.name === other?.name;
      return kindOf(one) === kindOf(other) ? [{ o, n, likeness: likeness + isNamesake }] : [];
    }),
  );
  // In a list as long as before, like entries that have kept their places are the same.
  const run = sharedRun(before.map(String), after.map(String));
  const inPlace = before.flatMap((leaves, o) => (String(leaves) === String(after[o]) ? [[o, o]] : []));
  for (const [o, n] of old.length === now.length && inPlace.length === run.length ? inPlace : run) pair(o, n);
  for (const { o, n } of pairs.sort((a, b) => b.likeness - a.likeness || distance(a) - distance(b)))
    pair(o, n);
  return places;
}
