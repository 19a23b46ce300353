// Fetches a study's pictures and clips ahead of the trials that need them.

const AHEAD_BYTES = 100_000_000;
const AT_ONCE = 2;
const SILENT_MS = 20_000;
const RETRY_MS = 2000;

const files = new Map();
let wanted = new Map();
let underWay = 0;

/** A file that the server does not have, or that the browser cannot show or play. */
export class MediaFailure extends Error {}

/** Tries until it has every byte, and picks up where a broken download stopped. */
async function download(address, size) {
  for (let pieces = [], got = 0; ;) {
    const abort = new AbortController();
    let timer = setTimeout(() => abort.abort(), SILENT_MS);
    try {
      const headers = got ? { Range: `bytes=${got}-` } : {};
      const response = await fetch(address, { headers, signal: abort.signal, priority: "low" });
      const type = response.headers.get("Content-Type") ?? "";
      if (response.status === 404) throw new MediaFailure();
      // A hotel's network may answer with its own page.
      if (response.ok && !type.startsWith("text/")) {
        if (response.status !== 206) [pieces, got] = [[], 0];
        for (let piece, reader = response.body.getReader(); !(piece = await reader.read()).done;) {
          clearTimeout(timer);
          timer = setTimeout(() => abort.abort(), SILENT_MS);
          pieces.push(piece.value);
          got += piece.value.length;
        }
        if (got !== size) throw new MediaFailure();
        return URL.createObjectURL(new Blob(pieces, { type }));
      }
    } catch (error) {
      if (error instanceof MediaFailure) throw error;
      if (got >= size) [pieces, got] = [[], 0];
    } finally {
      clearTimeout(timer);
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

function start(base, digest, { size }) {
  underWay++;
  const file = download(base + digest, size);
  files.set(digest, file);
  file.catch(() => {}).then(() => (underWay--, startMore(base)));
}

function startMore(base) {
  for (const [digest, facts] of wanted) {
    if (underWay >= AT_ONCE) return;
    if (!files.has(digest)) start(base, digest, facts);
  }
}

export function forget(digest) {
  files.get(digest)?.then(URL.revokeObjectURL, () => {});
  files.delete(digest);
}

/** `coming` has the `media` of each step from this one on. Files that none of them needs are let go. */
export function loadAhead(base, coming) {
  let bytes = 0;
  wanted = new Map();
  for (const media of coming) {
    if (bytes > AHEAD_BYTES) break;
    for (const [digest, facts] of Object.entries(media)) {
      if (!wanted.has(digest)) bytes += facts.size;
      wanted.set(digest, facts);
    }
  }
  for (const digest of [...files.keys()].filter((each) => !wanted.has(each))) forget(digest);
  startMore(base);
}

/** Resolves to the local address of each of a step's files, by digest. They go before all others. */
export async function addressesOf(base, media) {
  const digests = Object.keys(media);
  if (digests.some((digest) => !wanted.has(digest))) loadAhead(base, [media]);
  for (const digest of digests) if (!files.has(digest)) start(base, digest, media[digest]);
  const addresses = await Promise.all(digests.map((digest) => files.get(digest)));
  return new Map(digests.map((digest, index) => [digest, addresses[index]]));
}
