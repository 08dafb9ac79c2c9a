// Writes the playground as one HTML file that needs no server. An argument names another file to write.
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { build } from "esbuild";
import { CHART_STYLES } from "../dist/browser/charts/styles.js";
import { THEME } from "../dist/browser/common/theme.js";
import { html } from "../dist/cli/simulate/report/html.js";

const [file = "build/playground.html"] = process.argv.slice(2);
const read = (path) => readFileSync(path, "utf8");

// Without the folder's tsconfig, "fairlot" is the built package, as it is in a user's bundle.
const { outputFiles, metafile } = await build({
  entryPoints: ["src/playground/main.ts"],
  ...{ bundle: true, format: "esm", minify: true, tsconfigRaw: {}, write: false, metafile: true },
});

function licenceOf(folder) {
  const name = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  const manifest = JSON.parse(read(join(folder, "package.json")));
  const paragraphs = (name ? read(join(folder, name)) : manifest.license).split(/\n\s*\n/);
  return html`<h3>${manifest.name}</h3>
    ${paragraphs.map((text) => html`<p>${text.replace(/\s+/g, " ")}</p>`)}`.source;
}

const libraries = Object.keys(metafile.inputs).flatMap(
  (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
);
const styles = [THEME, read("node_modules/uplot/dist/uPlot.min.css"), CHART_STYLES, read("src/playground/styles.css")];
const parts = {
  styles: `<style>${styles.join("")}</style>`,
  licences: [...new Set(libraries)].map(licenceOf).join(""),
  // esbuild escapes what would end the element. The start of a comment changes how HTML reads it, too.
  script: `<script type="module">${outputFiles[0].text.replaceAll("<!--", "\\x3c!--")}</script>`,
};

mkdirSync(dirname(file), { recursive: true });
writeFileSync(
  file,
  read("src/playground/index.html").replace(/<!-- (\w+) -->/g, (_, name) => parts[name]),
);
console.log(`Open ${file} in a browser.`);
