// Reads the widths out of media queries.

/** In a media query, `em` and `rem` refer to the browser's font size, not to the page's. */
const REM_PX = 16;
const LENGTH = String.raw`(\d*\.?\d+)(px|r?em)`;
const AFTER = new RegExp(String.raw`(?<![\w-])(min-width:|max-width:|width [<>]=?) ${LENGTH}`, 'g');
const BEFORE = new RegExp(`${LENGTH} ([<>]=?) width`, 'g');

/** The first whole width at which each comparison flips: 768 for both `min-width: 768px` and `max-width: 767.98px`. */
export function breakpointsIn(query: string): number[] {
  const turnsAt = (number = '', unit = '', isUpper: boolean) => {
    const px = Number(number) * (unit === 'px' ? 1 : REM_PX);
    return isUpper ? Math.ceil(px) : Math.floor(px) + 1;
  };
  return [
    ...[...query.matchAll(AFTER)].map(([, test = '', number, unit]) => turnsAt(number, unit, /^min|>=$|<$/.test(test))),
    ...[...query.matchAll(BEFORE)].map(([, number, unit, test]) =>
      turnsAt(number, unit, test === '<=' || test === '>'),
    ),
  ];
}
