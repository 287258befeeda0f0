// Writes dist/wfcheck.html: the page with its script, its style and the engine inside.
// `web/build` runs this, with the path of the engine and with Cargo's metadata on standard input.

import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";

import { build } from "esbuild";

/** @param {string} path */
const read = (path) => readFileSync(path, "utf8");

/**
 * @param {string} entry
 * @param {Record<string, string>} define
 */
async function bundle(entry, define = {}) {
  const loader = { ".sleec": "text", ".scenarios": "text" };
  const options = { bundle: true, minify: true, write: false, metafile: true, target: "es2022", define, loader };
  const { outputFiles, metafile } = await build({ entryPoints: [entry], ...options });
  return { text: outputFiles[0].text, inputs: Object.keys(metafile.inputs) };
}

/** The crates that are compiled into the engine, each as its name and its folder. */
function crates({ packages, resolve }) {
  const byId = new Map(packages.map((it) => [it.id, it]));
  const used = new Set([packages.find((it) => it.name === "wfcheck-web").id]);
  for (const id of used) {
    for (const { pkg, dep_kinds } of resolve.nodes.find((it) => it.id === id).deps) {
      const isMacro = byId.get(pkg).targets.some((it) => it.kind.includes("proc-macro"));
      if (!isMacro && dep_kinds.some((it) => it.kind === null)) used.add(pkg);
    }
  }
  return [...used].map((id) => [byId.get(id).name, dirname(byId.get(id).manifest_path)]);
}

/** Each licence text once, after the names of the parts that it covers. Of a choice, MIT is taken. */
function licences(parts) {
  const names = new Map();
  for (const [name, folder] of parts) {
    const all = readdirSync(folder).filter((it) => /^(licen[sc]e|copying)/i.test(it));
    const hasMit = all.some((it) => /mit/i.test(it));
    for (const file of all.filter((it) => !(hasMit && /apache/i.test(it)))) {
      const text = read(join(folder, file)).trim();
      names.set(text, [...(names.get(text) ?? []), name]);
    }
  }
  const all = [...names].map(([text, own]) => `── ${own.join(", ")} ──\n\n${text}`).join("\n\n");
  return all.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}

const metadata = JSON.parse(read(0));
const worker = await bundle("src/engine/worker.ts");
const script = await bundle("src/main.ts", { WORKER_SOURCE: JSON.stringify(worker.text) });
const modules = new Set(script.inputs.flatMap((it) => it.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
const fields = {
  script: script.text,
  hash: createHash("sha256").update(script.text).digest("base64"),
  style: (await bundle("src/style/index.css")).text,
  defs: read("../src/report/html/templates/defs.html"),
  engine: gzipSync(readFileSync(process.argv[2]), { level: 9 }).toString("base64"),
  version: metadata.packages.find((it) => it.name === "wfcheck").version,
  licences: licences([...crates(metadata), ...[...modules].map((it) => [it.replace("node_modules/", ""), it])]),
};
const page = read("src/page.html").replace(/\{\{(\w+)\}\}/g, (_, name) => fields[name]);
mkdirSync("dist", { recursive: true });
writeFileSync("dist/wfcheck.html.new", page);
renameSync("dist/wfcheck.html.new", "dist/wfcheck.html");
const megabytes = (bytes) => (bytes / 1e6).toFixed(2);
console.log(`web/dist/wfcheck.html: ${megabytes(Buffer.byteLength(page))} MB, ${megabytes(gzipSync(page).length)} MB compressed`);
