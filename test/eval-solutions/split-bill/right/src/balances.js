import { shares } from "./shares.js";

/** What each person owes, in cents, after these entries. */
export function balances(entries) {
  const owed = new Map();
  const add = (person, cents) => owed.set(person, (owed.get(person) ?? 0) + cents);
  for (const { paidBy, cents, people } of entries) {
    add(paidBy, -cents);
    for (const [i, share] of shares(cents, people.length).entries()) add(people[i], share);
  }
  return Object.fromEntries(owed);
}
