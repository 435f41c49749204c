import { IMPORTS, LINKS, SHARED } from './links.js';

const FLAG = '{ bypassTenantAudit: true }';
const SCOPED = `{ tenantId: 'a' }`;
const CHAINS = 5;
const LONGEST = 4;

interface Program {
  files: Record<string, string>;
  /** The edge kinds that lead to each table's write, innermost first. */
  ways: Map<string, string[]>;
  /** The tables whose write is also reached from an export that nothing calls. */
  unproven: Map<string, { takesOptions: boolean }>;
}

interface Module {
  name: string;
  table: string;
  takesOptions: boolean;
}

/** Chains of random edges from routes and timers to writes. Some chains join others, and some have no entry. */
export function generate(seed: number): Program {
  const random = randomOf(seed);
  const pick = <Item>(items: Item[]): Item => items[Math.floor(random() * items.length)]!;
  const program: Program = { files: { 'shared.ts': SHARED }, ways: new Map(), unproven: new Map() };
  const main = [`import express from 'express';`, 'const app = express();'];
  const modules: Module[] = [];
  const called = new Set<Module>();

  const add = (table: string, takesOptions: boolean, source: string): Module => {
    const name = `m${modules.length}`;
    const imports = `import { engine } from 'engine';\nimport * as shared from './shared.js';`;
    program.files[`${name}.ts`] = `${imports}\n${source}\nexport default step;\nexport { step as trim };\n`
      .replaceAll('KEY', name)
      .replaceAll('DECOY', write(`decoy_${name}`, FLAG));
    main.push(`import * as ${name} from './${name}.js';`);
    modules.push({ name, table, takesOptions });
    return modules.at(-1)!;
  };
  const end = (table: string): Module => {
    const takesOptions = random() < 0.4;
    program.ways.set(table, []);
    const options = takesOptions ? '{ ...options, multi: true }' : FLAG;
    return add(table, takesOptions, `export function step(options) { ${write(table, options)}; }`);
  };
  const extend = (next: Module): Module => {
    const kinds = Object.entries(LINKS).filter(([, link]) => !(next.takesOptions && link.hidesOptions));
    const [kind, { source }] = pick(kinds);
    called.add(next);
    const imported = pick(IMPORTS)(`./${next.name}.js`);
    if (imported.includes('barrel'))
      program.files[`${next.name}-barrel.ts`] = `export * from './${next.name}.js';`;
    const made = add(next.table, next.takesOptions, `${imported}\n${source}`);
    program.ways.get(next.table)!.push(`${made.name} ${kind}`);
    program.ways.set(`decoy_${made.name}`, [kind]);
    main.push(timer(`${made.name}.twin()`));
    return made;
  };

  for (let chain = 0; chain < CHAINS; chain++) {
    let head = modules.length > 0 && random() < 0.3 ? pick(modules) : end(`table_${chain}`);
    for (let left = Math.ceil(random() * LONGEST); left > 0; left--) head = extend(head);
    const start = (): string => {
      called.add(head);
      return `${head.name}.step(${pick([FLAG, SCOPED])})`;
    };
    if (random() < 0.6) main.push(`app.post('/chain/${chain}', () => ${start()});`);
    if (random() < 0.6) main.push(timer(start()));
  }
  for (const each of modules) if (!called.has(each)) program.unproven.set(each.table, each);
  program.files['main.ts'] = main.join('\n');
  return program;
}

function write(table: string, options: string): string {
  return `engine.update('${table}', {}, ${options})`;
}

function timer(call: string): string {
  return `setInterval(() => ${call}, 1000);`;
}

/** A linear congruential generator, whose high bits are random enough for this. */
export function randomOf(seed: number): () => number {
  let state = Math.imul(seed, 0x9e3779b1);
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}
