# A command agent that follows the script in the folder that it is given. The suite starts it over a thousand times, and
# a shell starts in a tenth of Node's time. script.js writes the script and reads the calls.
shared=$1
name=$SLIPWAY_ROLE
[ "$name" = reviewer ] && [ -n "$SLIPWAY_TASK" ] && name=task-reviewer

# The first prompt file that can be created tells how many calls this job has had.
earlier=0
set -C
until prompt="$shared/prompts/$name.$SLIPWAY_TASK.$earlier" && true 2>/dev/null >"$prompt"; do
  [ -e "$prompt" ] || exit 1
  earlier=$((earlier + 1))
done
set +C
cat >"$prompt"
printf '{"role":"%s","task":"%s","model":"%s","effort":"%s","cwd":"%s","pid":%s,"file":"%s"}\n' \
  "$SLIPWAY_ROLE" "$SLIPWAY_TASK" "$SLIPWAY_MODEL" "$SLIPWAY_EFFORT" "$(pwd -P)" $$ "$prompt" >>"$shared/calls.jsonl"

. "$shared/script.sh"
