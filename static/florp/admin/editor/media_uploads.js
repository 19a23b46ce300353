// Sends many pictures and sounds, a batch at a time. A file that fails is set aside, and the rest go on.

import { csrfToken } from "../dom.js";

const BATCH_FILES = 50;
const BATCH_BYTES = 8_000_000;
const RETRY_MS = 1000;
const MOST_FAILURES_IN_A_ROW = 3;

const isZip = ({ name }) => /\.zip$/i.test(name);
const bytesOf = (entries) => entries.reduce((sum, { file }) => sum + file.size, 0);

/** A zip travels alone. */
function inBatches(entries) {
  const batches = [];
  for (const entry of entries) {
    const joined = [...(batches.at(-1) ?? []), entry];
    const fits = joined.length <= BATCH_FILES && bytesOf(joined) <= BATCH_BYTES && !joined.some(isZip);
    if (batches.length && fits) batches.at(-1).push(entry);
    else batches.push([entry]);
  }
  return batches;
}

/** Like `send`, but `fetch` cannot report how much of a body has gone. */
function post(url, batch, onProgress) {
  const [form, request] = [new FormData(), new XMLHttpRequest()];
  form.append("names", JSON.stringify(batch.map(({ name }) => name)));
  for (const { file } of batch) form.append("file", file);
  request.open("POST", url);
  request.responseType = "json";
  request.setRequestHeader("Accept", "application/json");
  request.setRequestHeader("X-CSRFToken", csrfToken());
  request.upload.onprogress = ({ loaded, total }) => onProgress(total && loaded / total);
  return new Promise((resolve) => {
    request.onloadend = () => {
      const { status, response } = request;
      const trouble =
        status === 413
          ? "It is larger than the server's proxy takes."
          : status === 200 || status === 403
            ? "You have been signed out. Sign in again in another tab."
            : "The server cannot be reached.";
      const ok = status === 200 && Boolean(response);
      resolve({ detail: trouble, ...response, ok, mayPass: !response || status >= 500 });
    };
    request.send(form);
  });
}

async function isReadable(file) {
  try {
    return Boolean(await file.slice(0, 1).arrayBuffer());
  } catch {
    return false;
  }
}

/** An entry is a `file` and the `name` that it gets. `report` says how the latest uploads went. */
export class MediaUploads {
  constructor(draft, onChange) {
    Object.assign(this, { draft, onChange, waiting: [], failed: [], report: null, isBusy: false });
  }

  add(entries) {
    if (!this.isBusy) this.report = { bytes: 0, done: 0, share: 0, added: 0, replaced: 0, faults: 0 };
    const names = new Set(entries.map(({ name }) => name));
    this.failed = this.failed.filter(({ name }) => !names.has(name));
    const { largest_file: largestFile, largest_zip: largestZip } = this.draft.state.media;
    const fitting = entries.filter((entry) => {
      const most = isZip(entry) ? largestZip : largestFile;
      if (entry.file.size > most) this.fail([entry], `It is larger than ${most / 1e6} MB.`, false);
      return entry.file.size <= most;
    });
    this.report.bytes += bytesOf(fitting);
    this.waiting.push(...inBatches(fitting));
    if (!this.isBusy) this.run();
  }

  tryAgain() {
    this.add(this.failed.filter(({ mayPass }) => mayPass));
  }

  fail(entries, reason, mayPass) {
    for (const entry of entries) this.failed.push({ ...entry, reason, mayPass });
  }

  async run() {
    const { draft, report } = this;
    [this.isBusy, this.failuresInARow] = [true, 0];
    draft.uploads++;
    draft.tell();
    while (this.waiting.length) await this.send(this.waiting.shift(), report);
    this.isBusy = false;
    await draft.refresh();
    draft.uploads--;
    draft.tell();
  }

  async send(batch, report) {
    const attempt = () =>
      post(`${this.draft.url}media`, batch, (share) => {
        report.share = (report.done + share * bytesOf(batch)) / (report.bytes || 1);
        this.onChange();
      });
    let reply = await attempt();
    // One file may be what failed, so each gets a request of its own.
    if (!reply.ok && batch.length > 1 && reply.code !== "too_many_media")
      return void this.waiting.unshift(...batch.map((entry) => [entry]));
    if (!reply.ok && !(await isReadable(batch[0].file))) {
      reply = { detail: "It cannot be read. If it is a folder, use “Add a folder”." };
    } else if (!reply.ok && reply.mayPass) {
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
      reply = await attempt();
    }
    report.done += bytesOf(batch);
    this.failuresInARow = !reply.ok && reply.mayPass ? this.failuresInARow + 1 : 0;
    if (reply.ok) {
      report.added += reply.added;
      report.replaced += reply.replaced;
      report.faults += Object.keys(reply.faults).length - reply.kept.length;
      for (const name of reply.kept)
        this.fail([{ name }], `${reply.faults[name]} The old file stays.`, false);
    } else {
      const isHopeless = this.failuresInARow >= MOST_FAILURES_IN_A_ROW || reply.code === "too_many_media";
      this.fail(
        [...batch, ...(isHopeless ? this.waiting.splice(0).flat() : [])],
        reply.detail,
        reply.mayPass,
      );
    }
    this.onChange();
  }
}
