# What the scripted model says in `slipway demo`: for each prompt, or prompt and task, its turns in order.
# A turn is a list of blocks, each streamed over `seconds`. `!file` stands for the text of a file in this folder.

planner:
  - - { tool: Read, input: { file_path: src/entries.js }, seconds: 0.3 }
  - - tool: submit
      seconds: 1.5
      input:
        plan:
          goal: Add a command that totals a timesheet
          requirements:
            - { id: totals, text: "One line for each project, the longest first, then the total" }
            - { id: durations, text: "Durations are written 2h, 45m or 1h30m" }
            - { id: errors, text: A bad duration stops the command and names its line }
          rulings:
            - question: What does the command read when no file is named?
              choice: Standard input
              cost: one line in src/cli.js
          tasks:
            - id: duration
              title: Read and write durations
              owns: [src/duration.js, test/duration.test.js]
              lines: 35
              covers: [durations]
              produces:
                - name: parseDuration
                  signature: "parseDuration(text: string): number"
                  examples: ['parseDuration("1h30m") is 90', 'parseDuration("soon") throws "soon" is not a duration']
                - name: formatDuration
                  signature: "formatDuration(minutes: number): string"
                  examples: ['formatDuration(195) is "3h15m"', 'formatDuration(240) is "4h"']
              stubs:
                src/duration.js: |
                  export function parseDuration(text) { throw new Error("not built yet"); }
                  export function formatDuration(minutes) { throw new Error("not built yet"); }
            - id: table
              title: Line up two columns
              kind: mechanical
              owns: [src/table.js, test/table.test.js]
              lines: 15
              produces:
                - name: formatTable
                  signature: "formatTable(rows: [string, string][]): string"
                  examples: ['formatTable([["a", "10"], ["long", "5"]]) is "a     10\nlong   5"']
              stubs:
                src/table.js: |
                  export function formatTable(rows) { throw new Error("not built yet"); }
            - id: report
              title: Total the projects, and add the command
              owns: [src/report.js, src/cli.js, test/report.test.js]
              lines: 30
              covers: [totals, errors]
              consumes: [parseDuration, formatDuration, formatTable]
              produces:
                - name: report
                  signature: "report(text: string): string"
                  examples: ['report("mon a 1h") is "a      1h\ntotal  1h"']
              stubs:
                src/report.js: |
                  export function report(text) { throw new Error("not built yet"); }
    - tool: submit
      seconds: 0.5
      input: { briefs: [{ id: duration, brief: "Either part may be missing, but not both. Zero is written 0m." }] }
    - tool: submit
      seconds: 0.5
      input: { briefs: [{ id: report, brief: "Reuse readEntries. Keep src/cli.js to reading, printing and exiting." }] }
    - tool: submit
      seconds: 0.5
      input: { briefs: [{ id: table, brief: "Labels align left and values right, with two spaces between." }] }

# The first try has a real bug: a missing part makes the result NaN. The verdict comes back as the reply to `submit`.
builder:duration:
  - - { tool: Write, input: { file_path: src/duration.js, content: !file answers/src/duration.js }, seconds: 1 }
    - tool: Write
      input: { file_path: test/duration.test.js, content: !file answers/test/duration.test.js }
      seconds: 1
    - { tool: submit, input: { status: ok, executive_summary: Added parseDuration and formatDuration. } }
  - - { text: "A part that is missing is undefined, and Number(undefined) is NaN.", seconds: 1 }
    - tool: Edit
      seconds: 0.5
      input:
        file_path: src/duration.js
        old_string: Number(hours) * 60 + Number(minutes)
        new_string: Number(hours ?? 0) * 60 + Number(minutes ?? 0)
    - { tool: Bash, input: { command: node --test test/duration.test.js } }
  - - { tool: submit, input: { status: ok, executive_summary: A missing part of a duration now counts as zero. } }

builder:table:
  - - { tool: Write, input: { file_path: src/table.js, content: !file answers/src/table.js }, seconds: 0.5 }
    - { tool: Write, input: { file_path: test/table.test.js, content: !file answers/test/table.test.js }, seconds: 0.5 }
    - { tool: Bash, input: { command: node --test test/table.test.js } }
  - - { tool: submit, input: { status: ok, executive_summary: Added formatTable. } }

builder:report:
  - - { tool: Write, input: { file_path: src/report.js, content: !file answers/src/report.js }, seconds: 1 }
    - { tool: Write, input: { file_path: src/cli.js, content: !file answers/src/cli.js }, seconds: 0.5 }
    - { tool: Write, input: { file_path: test/report.test.js, content: !file answers/test/report.test.js }, seconds: 1 }
    - { tool: submit, input: { status: ok, executive_summary: Added the report and its command. } }

tester:
  - - tool: Write
      input: { file_path: test/acceptance.test.js, content: !file answers/test/acceptance.test.js }
      seconds: 2
    - { tool: submit, input: { status: ok, executive_summary: Two tests of the command as a whole. } }

verifier:
  - - { tool: Bash, input: { command: "printf 'mon a 0m\\r\\ntue a 100h\\r\\n' | node src/cli.js" }, seconds: 0.5 }
    - { tool: Bash, input: { command: "node src/cli.js < /dev/null" }, seconds: 0.5 }
  - - { tool: submit, input: { status: ok, executive_summary: "It holds for CRLF, zero, 100 hours and no entries." } }

task-reviewer:
  - - { tool: submit, input: { status: ok, executive_summary: The task keeps to its contracts. }, seconds: 1 }

reviewer:
  - - tool: submit
      seconds: 1.5
      input:
        status: ok
        executive_summary: The change does all that was asked.
        findings:
          - severity: suggestion
            file: src/report.js
            line: 19
            problem: Projects with equal time keep the file's order; sorting them by name would be steadier.
