import { describe, expect, test } from "vitest";
import { guardCommand } from "../src/agents/guards/index.ts";

// These commands are only ever parsed, never run.
const guardWrite = (path) => (/^\/repo\/src\/(theirs|\$id)\.ts$/.test(path) ? `T2 owns ${path}` : undefined);
const guard = (command) => guardCommand(command, { cwd: "/repo", guardWrite });
const lines = (text) => text.trim().split(/\n\s*/);

const cases = {
  "Killing by name": {
    refused: lines(`pkill -f vite
      sudo -u me /usr/bin/killall node
      taskkill.exe /F /IM node.exe
      kill $(pgrep node)
      kill -9 \`pidof node\`
      ps aux | grep vite | awk '{print $2}' | xargs -r kill -9
      lsof -ti:3000 | xargs kill
      pids=$(pgrep node); kill $pids
      for p in $(pgrep node); do kill "$p"; done
      pgrep node | while read -r p; do kill $p; done
      kill -9 -1
      kill -- -1
      fuser -k 3000/tcp
      echo "$(pkill node)"`),
    allowed: [
      ...lines(`kill 1234
        server & kill $!
        kill %1
        kill -1 1234
        kill -- -1234
        kill $(cat server.pid)
        cat pids | xargs kill
        kill -0 $(pgrep node)
        ps aux | grep node; kill 1234
        grep pkill file
        command -v pkill
        fuser 3000/tcp
        taskkill /PID 12
        echo '$(pkill node)' # killall`),
      "cat > notes.md <<EOF\nkillall node\nEOF",
      "cat <<'EOF'\n$(killall node)\nEOF",
    ],
  },
  "Don't push": {
    refused: [
      ...lines(`git push
        git -C x -c a=b push origin main
        env -u X A=1 timeout -s KILL 5 nohup git push
        bash -euo pipefail -c "cd x && git push"
        sh -lc "git push $REMOTE"
        eval "git push"
        if true; then (command git push); fi
        exec git push`),
      "bash <<EOF\ngit push\nEOF",
    ],
    allowed: lines(`git stash push -m x
      echo "git push"
      git commit -m "never git push; pkill less"
      git log --grep push
      bash script.sh -c "git push"`),
  },
  "Don't publish": {
    refused: ["npm publish", "pnpm -r --filter a publish", "cargo +stable publish", "python3 -m twine upload dist/*"],
    allowed: ["npm pack", "npm publish --dry-run", "npm install publish", "npm run publish-docs"],
  },
  "another agent": {
    refused: lines(`claude -p hi
      npx -y @anthropic-ai/claude-code@latest
      pnpm dlx @openai/codex exec x
      echo hi | gemini
      opencode run x
      uvx --from aider-chat aider
      npx slipway run "x"`),
    allowed: ["claude --version", "npx codex --version", "which claude", "slipway submit", "cat claude", "constructor"],
  },
  "never end": {
    refused: lines(`while true; do npm test; done
      until python -m pytest; do sleep 1; done
      while :; do sh -c 'go test ./...'; done
      for ((;;)); do cargo test; done
      watch -n 1 "npm test"
      npx jest --watchAll
      npm test -- --watch
      npm run test:watch
      npx vitest watch
      node --test --watch
      cargo watch -x test`),
    allowed: lines(`for i in 1 2 3; do npm test; done
      for ((i=0;i<3;i++)); do pytest; done
      until test -f ready; do sleep 1; done; npm test
      npx jest --watchAll=false -w 2
      npx vitest run watch
      npx tsc --watch
      watch ls test`),
  },
  "/dev/null": {
    refused: lines(`npm test > /dev/null
      uv run pytest &>/dev/null
      yarn jest 1>>/dev/null 2>&1
      go test ./... 2>/dev/null >&2
      (cd x && cargo test) >/dev/null
      sh -c "npx vitest run" >/dev/null`),
    allowed: lines(`npm test 2>/dev/null
      npm test 2>&1 | tail
      npm test </dev/null >out.log
      npm test | tee out.log >/dev/null
      npm ci >/dev/null && npm test
      npm install jest >/dev/null
      pytest --version >/dev/null
      command -v pytest >/dev/null
      test -f x >/dev/null`),
  },
  "T2 owns /repo/src/": {
    refused: lines(`echo x > src/theirs.ts
      > /repo/src/theirs.ts
      { echo x; } >> src/theirs.ts
      echo x > 'src/$id.ts'
      echo x | sudo tee -a src/theirs.ts
      sed -i 's/a/b/' src/theirs.ts
      sed -i '' "s/$a/b/" src/theirs.ts
      sed -E -i.bak -e s/a/b/ src/mine.ts src/theirs.ts
      cp a.ts src/theirs.ts
      cp /tmp/theirs.ts src
      cp -t src /tmp/theirs.ts
      mv src/theirs.ts /tmp/
      rm -f -- src/theirs.ts
      cd src && rm theirs.ts
      cd "$X"; rm /repo/src/theirs.ts
      (cd /tmp); rm src/theirs.ts
      env -C src rm theirs.ts`),
    allowed: lines(`cat src/theirs.ts > src/mine.ts
      wc < src/theirs.ts 2>&1
      sed -n 1p src/theirs.ts
      sed -i -f src/theirs.ts src/mine.ts
      cp src/theirs.ts /tmp/copy.ts
      echo "> src/theirs.ts"
      echo x > src/$id.ts
      cd /tmp && rm src/theirs.ts
      cd "$X" && rm src/theirs.ts
      (cd src); rm theirs.ts`),
  },
};

describe.each(Object.entries(cases))("%s", (reason, { refused, allowed }) => {
  test.each(refused)("refuses %s", (command) => expect(guard(command)).toContain(reason));
  test.each(allowed)("allows %s", (command) => expect(guard(command)).toBeUndefined());
});

test("what can't be parsed is let through", () => {
  for (const command of ["", "git push 'unclosed", "if then fi ((", "$(".repeat(5000), "\0"]) {
    expect(guard(command)).toBeUndefined();
  }
});

test("descriptors and devices are not files", () => {
  expect(guardCommand("ls 2>&1 >/dev/null 3>&-", { cwd: "/repo", guardWrite: () => "read-only" })).toBeUndefined();
});
