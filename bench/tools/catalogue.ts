// A library's catalogue in Bootstrap. No feature was built or tuned on it.
import type { Site } from '../../test/support/site.ts';

export const BOOKS = 40;
export const ELEMENTS_A_BOOK = 13;

const SUBJECTS = ['Tides', 'Orchards', 'Bridges', 'Moths', 'Glaciers', 'Looms', 'Canals'];

function book(_: unknown, index: number): string {
  const title = `${SUBJECTS[index % SUBJECTS.length]}, volume ${index}`;
  return `<div class="col"><article class="card h-100"><div class="card-body">
    <h2 class="card-title h6"><a href="#${index}">${title}</a> <span class="badge text-bg-secondary">${1950 + (index % 70)}</span></h2>
    <p class="card-text">A survey in <strong>${120 + index} pages</strong>, with maps.</p>
    <ul class="list-inline small"><li class="list-inline-item">Shelf ${index % 23}<li class="list-inline-item">${index % 4} copies</ul></div>
    <div class="card-footer"><button class="btn btn-sm btn-outline-primary" aria-label="Borrow book ${index}">Borrow</button></div></article></div>`;
}

/** A click on a book's button asks the server. `restyle` saves an edit to the style sheet. */
export function catalogue(site: Site, size: number) {
  let padding = 0;
  const restyle = () => site.file('/catalogue.css', `.card .card-body { padding-top: ${10 + ++padding}px }`);
  restyle();
  const url = site.page(`<meta name="viewport" content="width=device-width">
    <link rel="stylesheet" href="/npm/bootstrap/dist/css/bootstrap.css"><link rel="stylesheet" href="/catalogue.css">
    <main class="container"><h1>Catalogue</h1><p role="status" style="width: 420px">Nothing borrowed</p>
    <div class="row row-cols-1 row-cols-md-3 row-cols-xl-4 g-3">${Array.from({ length: BOOKS * size }, book).join('')}</div></main>
    <script>let loans = 0;
    one('main').onclick = async ({ target }) => {
      if (target.matches('button')) one('[role=status]').textContent = await (await fetch('/text?say=Borrowed+' + ++loans)).text();
    }</script>`);
  return { url, restyle };
}
