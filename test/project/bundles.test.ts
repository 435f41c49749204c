import { expect, it } from 'vitest';
import { auditOf } from '../support/audit.js';

const lines = (count: number, line: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => line(at)).join('\n');
const WRITE = "\nengine.delete('note', { where: {} });";
const readable = lines(
  500,
  (at) => `function total${at}(order) {\n  const price = order.price;\n  return price;\n}`,
);

const BUNDLES = {
  'public/widget.js': lines(600, () => '(function (e) {\n  var t = e.a;\n  var n = t.b;\n})(window);'),
  'vendor/packed.js': `function __webpack_require__(id) {}\n${readable}`,
  'src/chart.min.js': 'var a=1;',
};

it.each(Object.entries(BUNDLES))(
  'leaves out and lists %s, unless it is included or ignored',
  (file, text) => {
    const files = { [file]: text + WRITE, 'main.js': readable + WRITE };
    const outline = (settings = {}) => {
      const { sites, gaps } = auditOf(files, settings);
      return {
        sites: sites.map((site) => site.file).sort(),
        gaps: gaps.map((gap) => `${gap.kind} ${gap.file}`),
      };
    };
    expect(outline()).toEqual({ sites: ['main.js'], gaps: [`bundle ${file}`] });
    expect(outline({ include: [file] })).toEqual({ sites: ['main.js', file], gaps: [] });
    expect(outline({ ignore: [file] })).toEqual({ sites: ['main.js'], gaps: [] });
  },
);
