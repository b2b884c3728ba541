/** A name as people type it: in any case, with any punctuation, and with or without a number's leading zeros. */
function simplified(name: string): string {
  return name
    .normalize('NFD')
    .toLowerCase()
    .replace(/(?<!\d)0+(?=\d)/g, '')
    .replace(/[\p{P}\p{Z}\p{M}]/gu, '');
}

/** Those with a name that holds what was typed. The ones that it names exactly come first. */
export function search<Item>(
  items: readonly Item[],
  typed: string,
  namesOf: (item: Item) => string[],
): Item[] {
  const wanted = simplified(typed);
  if (wanted === '') return [...items];
  const names = (item: Item): string[] => namesOf(item).map(simplified);
  const found = items.filter((item) => names(item).some((name) => name.includes(wanted)));
  return [...new Set([...found.filter((item) => names(item).includes(wanted)), ...found])];
}
