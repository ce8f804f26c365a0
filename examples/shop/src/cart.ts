import type { Product } from './api.ts';

let totalCents = 0;

export function addToCart(product: Product): string {
  // The gift card has no price.
  totalCents += product.price.cents;
  return `$${(totalCents / 100).toFixed(2)}`;
}
