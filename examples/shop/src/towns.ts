const STARTS = 'Ash Bar Cam Dun Elm Fal Glen Hol Ink Kil Lang Mar Nor Oak Pen Red Stan Thorn Wel Yar'.split(' ');
const MIDDLES = 'a ber ches den e fel ham ing ker ley mer ning o pen rid ser ter ver wick worth'.split(' ');
const ENDS = 'bury by dale field ford mouth ton'.split(' ');
const SIDES = ['', 'North ', 'South ', 'East ', 'West ', 'Upper ', 'Lower ', 'Great ', 'Little ', 'Old ', 'New '];
const TOWNS = SIDES.flatMap((side) =>
  STARTS.flatMap((start) => MIDDLES.flatMap((middle) => ENDS.map((end) => side + start + middle + end))),
);

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) next.push(Math.min(next[j] + 1, row[j + 1] + 1, row[j] + Number(a[i] !== b[j])));
    row = next;
  }
  return row[b.length];
}

export function nearestTown(typed: string): string {
  // Sorting all to find one works each distance out many times over.
  return TOWNS.toSorted((a, b) => editDistance(typed, a) - editDistance(typed, b))[0];
}
