/** A priority queue that gives its cheapest item first. */
export class Heap<Item extends { cost: number }> {
  readonly #items: Item[] = [];

  push(item: Item): void {
    const items = this.#items;
    let at = items.length;
    for (let parent; at > 0 && items[(parent = (at - 1) >> 1)]!.cost > item.cost; at = parent)
      items[at] = items[parent]!;
    items[at] = item;
  }

  pop(): Item | undefined {
    const items = this.#items;
    const [first] = items;
    const last = items.pop();
    if (!last || items.length === 0) return first;
    let at = 0;
    for (let child = 1; child < items.length; at = child, child = 2 * at + 1) {
      if (child + 1 < items.length && items[child + 1]!.cost < items[child]!.cost) child++;
      if (items[child]!.cost >= last.cost) break;
      items[at] = items[child]!;
    }
    items[at] = last;
    return first;
  }
}
