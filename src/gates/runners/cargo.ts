import { type Flags, withoutPaths } from "./arguments.ts";
import { readCargo, withoutBuildMessages } from "./cargo-output.ts";
import type { Runner } from "./runner.ts";
import { programOf, quoted, texts, values, type Word } from "./shell.ts";

const FLAGS: Flags = {
  valued: `-p --package --exclude -F --features -j --jobs --profile --target --target-dir --color --config
    --message-format --test --bin --example --bench`,
  plain: "-q --quiet -v -r --release --workspace --all --all-features --locked --offline --frozen --lib --tests",
  dropped: "--lib --bins --tests --examples --benches --all-targets --doc --test --bin --example --bench",
  unsafe: "--manifest-path",
};

const VOLUME = /^(-q|--quiet|-v+|--verbose)$/;

/** Cargo's own arguments, and those from `--` on, which are the test program's. */
function split(args: Word[]): [Word[], Word[]] {
  const at = values(args).indexOf("--");
  return at < 0 ? [args, []] : [args.slice(0, at), args.slice(at)];
}

export const cargo: Runner = {
  match(words) {
    const at = words[1]?.startsWith("+") ? 2 : 1;
    return programOf(words[0]) === "cargo" && /^t(est)?$/.test(words[at] ?? "") ? at + 1 : 0;
  },

  instrument({ args }) {
    const [own, forTests] = split(args);
    const given = values(own).map((value) => value.split("=")[0]);
    // The build's messages tie each test program to its source, which cargo prints without the package's folder.
    const wanted = ["--no-fail-fast", "--message-format=json-render-diagnostics"];
    // A quiet run prints dots instead of names, and a verbose one doesn't name each program's source.
    const usual = (words: Word[]): string[] => texts(words.filter(({ value }) => !VOLUME.test(value)));
    return [
      ...wanted.filter((flag) => !given.includes(flag.split("=")[0])),
      ...usual(own),
      "--config=term.quiet=false",
      "--config=term.verbose=false",
      ...usual(forTests).map((text, at, all) =>
        text.startsWith("--format=") || all[at - 1] === "--format" ? text.replace("terse", "pretty") : text,
      ),
    ];
  },

  read: readCargo,
  readable: withoutBuildMessages,

  narrow({ args }, files) {
    const [own, forTests] = split(args);
    const sources = files.filter((file) => file.endsWith(".rs"));
    // A unit test can't be chosen by its file, and leaving it out would hide it.
    if (sources.some((file) => !/(^|\/)tests\//.test(file) || /(^|\/)src\//.test(file))) return undefined;
    const targets = sources.flatMap((file) => {
      const [, folder = "", name] = /^(.*\/)?tests\/([^/]+)(?:\/main)?\.rs$/.exec(file) ?? [];
      return name ? [{ folder, name }] : [];
    });
    const flags = withoutPaths(own, FLAGS);
    if (!flags || targets.length === 0) return undefined;
    const choosesPackages = flags.some((flag) => /^(-p|--package|--workspace$|--all$)/.test(flag));
    const scope = !choosesPackages && targets.some((target) => target.folder) ? ["--workspace"] : [];
    const names = [...new Set(targets.map((target) => target.name))];
    return [...flags, ...scope, ...names.flatMap((name) => ["--test", quoted(name)]), ...texts(forTests)];
  },
};
