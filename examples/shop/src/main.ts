import { type Product, request } from './api.ts';
import { addToCart } from './cart.ts';
import { nearestTown } from './towns.ts';

const byId = <Kind extends HTMLElement>(id: string) => document.getElementById(id) as Kind;

async function showProducts(query: string): Promise<void> {
  // Nothing checks that this answer is still for the latest query.
  const products = await request<Product[]>(`/api/products?q=${encodeURIComponent(query)}`);
  const table = byId<HTMLTableElement>('products');
  table.replaceChildren();
  for (const product of products) {
    const row = table.insertRow();
    const add = Object.assign(document.createElement('button'), { textContent: `Add ${product.name}` });
    add.onclick = () => {
      byId('total').textContent = addToCart(product);
    };
    row.insertCell().append(product.name);
    row.insertCell().append(add);
  }
}

function onSubmit(id: string, send: (fields: object) => Promise<string>): void {
  const form = byId<HTMLFormElement>(id);
  form.onsubmit = async (event) => {
    event.preventDefault();
    byId('message').textContent = await send(Object.fromEntries(new FormData(form))).catch(
      () => 'Something went wrong',
    );
  };
}

onSubmit('coupon', (fields) => request('/api/coupon', fields).then(() => 'Coupon applied'));
onSubmit('login', async (fields) => {
  await request('/auth/login', fields);
  const orders = await request<unknown[]>('/api/orders');
  return `You have ${orders.length} orders`;
});
byId('search').oninput = () => showProducts(byId<HTMLInputElement>('search').value);
byId('town').oninput = function suggestTown() {
  byId('suggestion').textContent = `Did you mean ${nearestTown(byId<HTMLInputElement>('town').value)}?`;
};
void showProducts('');
