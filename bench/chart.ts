import { figure } from '../test/support/measure.ts';

export type Panel = [title: string, values: number[]];

const PANEL = { width: 420, height: 140 };
const NAMES_WIDTH = 150;
const BAR_WIDTH = 200;

function panel(names: string[], [title, values]: Panel, index: number): string {
  const bars = values.map((value, row) => {
    const [y, width] = [44 + row * 24, Math.max(1, Math.round((BAR_WIDTH * value) / Math.max(...values)))];
    return `<text x="${NAMES_WIDTH - 8}" y="${y}" text-anchor="end">${names[row]}</text>
<rect x="${NAMES_WIDTH}" y="${y - 13}" width="${width}" height="17" rx="2" fill="${row === 0 ? '#2563eb' : '#a3adba'}"/>
<text x="${NAMES_WIDTH + width + 6}" y="${y}">${figure(value)}</text>`;
  });
  const [x, y] = [(index % 2) * PANEL.width, Math.floor(index / 2) * PANEL.height + 8];
  return `<g transform="translate(${x} ${y})"><text x="16" y="18" font-weight="600">${title}</text>\n${bars.join('\n')}</g>`;
}

/** An SVG with one panel of bars for each `[title, values]`. The first name stands out. */
export function barChart(names: string[], panels: Panel[]): string {
  const [width, height] = [PANEL.width * 2, Math.ceil(panels.length / 2) * PANEL.height + 8];
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="sans-serif" font-size="13" fill="#1c2430">
<rect width="${width}" height="${height}" rx="6" fill="#fff"/>
${panels.map((each, index) => panel(names, each, index)).join('\n')}
</svg>
`;
}
