/** Every sample of `/metrics`, by its name and labels as written, without the `caproute_` in front. */
export async function scrape({ url }: { url: string }): Promise<Record<string, number>> {
  const lines = (await (await fetch(`${url}/metrics`)).text()).split("\n");
  const samples = lines.filter((line) => /^\w/.test(line)).map((line) => line.replace(/^caproute_/, "").split(" "));
  return Object.fromEntries(samples.map(([name, value]) => [name, Number(value)]));
}
