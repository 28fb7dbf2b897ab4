#!/bin/sh
# An agent with no model, for slipway (stand-in.sh FOLDER) or as ralphy's `claude`. FOLDER/<task> holds the files that
# the task's builder writes, and FOLDER/<task>.seconds how long it takes. Every other role answers at once.
if [ -n "$SLIPWAY_ROLE" ]; then
  folder=$1
  [ "$SLIPWAY_ROLE" = builder ] && task=$SLIPWAY_TASK
else
  folder=$STAND_IN_FOLDER
  task=$(printf '%s\n' "$@" | sed -n 's/^TASK: Write //p')
fi

if [ -n "$task" ]; then
  [ -f "$folder/$task.seconds" ] && sleep "$(cat "$folder/$task.seconds")"
  cp -R "$folder/$task/." .
fi

if [ -n "$SLIPWAY_ROLE" ]; then
  echo '{"status":"ok","executive_summary":"Done."}' >"$SLIPWAY_RESULT"
else
  [ -n "$task" ] && git add src test && git commit -qm "Write $task"
  echo '{"type":"result","result":"Done.","usage":{"input_tokens":1,"output_tokens":1}}'
fi
