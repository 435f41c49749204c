import { compile } from './compile.mjs';
import { install } from './install.mjs';

install();
await compile({ checkTypes: true });
