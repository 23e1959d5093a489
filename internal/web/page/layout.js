// layOut places a plan's operators on a grid, the root in the top row and each operator's
// inputs side by side below it. One that several read stands below the lowest of them.
// It returns, for each, its row, its column (not a whole number), its parent and its children.
export function layOut(plan) {
  const cells = plan.map(() => ({ children: [], offset: 0, row: 0 }));
  for (let index = plan.length - 1; index >= 0; index--) {
    for (const input of plan[index].inputs ?? []) cells[input].row = Math.max(cells[input].row, cells[index].row + 1);
  }
  // Inputs come first, so their outlines are known: the leftmost and rightmost column of each row.
  plan.forEach((operator, index) => {
    const cell = cells[index];
    const outline = [];
    for (const input of operator.inputs ?? []) {
      const child = cells[input];
      if (child.parent !== undefined || child.row !== cell.row + 1) continue;
      child.parent = index;
      cell.children.push(input);
      child.offset = Math.max(0, ...child.outline.slice(0, outline.length).map(([left], row) => outline[row][1] + 1 - left));
      child.outline.forEach(([left, right], row) => {
        outline[row] = [outline[row]?.[0] ?? left + child.offset, right + child.offset];
      });
    }
    const middle = (cells[cell.children.at(-1)]?.offset ?? 0) / 2;
    for (const child of cell.children) cells[child].offset -= middle;
    cell.outline = [[0, 0], ...outline.map(([left, right]) => [left - middle, right - middle])];
  });
  const root = cells.at(-1);
  root.column = -Math.min(...root.outline.map(([left]) => left));
  for (const cell of cells.toReversed().slice(1)) cell.column = cells[cell.parent].column + cell.offset;
  return cells;
}

// neighbour returns the operator that an arrow key leads to, if there is one.
export function neighbour(cells, index, key) {
  if (key === "ArrowUp") return cells[index].parent;
  if (key === "ArrowDown") return cells[index].children[0];
  const row = [...cells.keys()].filter((other) => cells[other].row === cells[index].row);
  row.sort((a, b) => cells[a].column - cells[b].column);
  return row[row.indexOf(index) + (key === "ArrowLeft" ? -1 : 1)];
}
