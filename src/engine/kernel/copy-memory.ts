// AssemblyScript's allocator doubles the memory when it is full, so up to half may never have been written. The first
// write to a page is most of what a copy costs, in time and in memory, so the free block at the end is left out.
//
// A block starts with a cell for its size and flags. A free one goes on with two links, and ends with its own address.
// The memory's last cell is an empty block.
const CELL_BYTES = Uint32Array.BYTES_PER_ELEMENT;
const FREE = 1;
const FOLLOWS_FREE = 2;
const HEAD_CELLS = 3;
const TAIL_CELLS = 2;

/** In cells. It is the end itself if the last block is in use, or is not laid out as expected. */
function endOfUse(cells: Uint32Array): number {
  const last = cells.length - 1;
  const start = (cells[last - 1] ?? 0) / CELL_BYTES;
  const isFree = cells[last] === FOLLOWS_FREE && cells[start] === (last - start - 1) * CELL_BYTES + FREE;
  return isFree ? start + HEAD_CELLS : cells.length;
}

/** Both are of one size. */
export function copyMemory(from: ArrayBuffer, to: ArrayBuffer): void {
  const [source, target] = [new Uint32Array(from), new Uint32Array(to)];
  target.set(source.subarray(0, endOfUse(source)));
  target.set(source.subarray(-TAIL_CELLS), source.length - TAIL_CELLS);
}
