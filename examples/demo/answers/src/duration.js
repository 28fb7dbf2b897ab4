/** The minutes in a duration such as `2h`, `45m` or `1h30m`. */
export function parseDuration(text) {
  const [, hours, minutes] = /^(?:(\d+)h)?(?:(\d+)m)?$/.exec(text) ?? [];
  if (!hours && !minutes) throw new Error(`"${text}" is not a duration`);
  return Number(hours) * 60 + Number(minutes);
}

export function formatDuration(total) {
  const [hours, minutes] = [Math.floor(total / 60), total % 60];
  return `${hours ? `${hours}h` : ""}${minutes || !hours ? `${minutes}m` : ""}`;
}
