export interface Product {
  name: string;
  price: { cents: number };
}

export async function request<T>(path: string, body?: object): Promise<T> {
  const response = await fetch(path, body && { method: 'POST', body: JSON.stringify(body) });
  const answer = await response.json();
  if (!response.ok) throw new Error(`The server answered ${response.status}`);
  return answer;
}
