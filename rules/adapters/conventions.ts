/** What a framework adds to module resolution with no import or config of the project's. */
interface Convention {
  /** It holds in a package that depends on one of these. */
  packages: string[];
  /** As in a tsconfig's `paths`, from the package's folder. */
  aliases: Record<string, string[]>;
  /** Modules that the framework makes up. `*` is a wildcard. */
  virtual: string[];
  /** Files whose exports are in scope everywhere, and the module that has them all. */
  autoImports?: { files: RegExp; module: string };
}

export const CONVENTIONS: Convention[] = [
  {
    packages: ['@sveltejs/kit'],
    aliases: { $lib: ['src/lib'], '$lib/*': ['src/lib/*'] },
    virtual: ['$app/*', '$env/*', '$service-worker', './$types', './$types.js'],
  },
  {
    packages: ['nuxt', 'nitropack', 'nitro'],
    aliases: {
      '~/*': ['app/*', '*', 'src/*', 'server/*'],
      '@/*': ['app/*', '*', 'src/*', 'server/*'],
      '~~/*': ['*'],
      '@@/*': ['*'],
      '#shared/*': ['shared/*'],
      '#server/*': ['server/*'],
    },
    virtual: ['#imports', '#app', '#app/*', '#components', '#build/*', '#nitro', '#internal/*'],
    autoImports: {
      files: /(?:^|\/)(?:utils\/.+|composables\/(?:[^/]+|[^/]+\/index\.\w+))$/,
      module: '#imports',
    },
  },
  { packages: ['unplugin-icons'], aliases: {}, virtual: ['~icons/*'] },
];

/** The configs of bundlers and frameworks, which may have an option named like one of `ALIAS_OPTIONS`. */
export const BUNDLER_CONFIG =
  /^(?:vite|webpack|rspack|rsbuild|rollup|rolldown|tsup|tsdown|esbuild|babel|svelte|nuxt|nitro|astro|next|app)\.config\.[cm]?[jt]s$/;

export const ALIAS_OPTIONS = ['alias', 'resolveAlias'];

/** Files of components whose scripts are read. */
export const COMPONENT_EXTENSIONS = ['astro', 'svelte', 'vue'];

/** Files that may import the project's code, and of which only the imports are read. */
export const FOREIGN_EXTENSIONS = ['mdx', 'svx', 'marko', 'gjs', 'gts', 'coffee', 'civet'];

/** Folders of package managers, build tools and test runners. */
export const NEVER_SOURCE =
  /^(?:node_modules|bower_components|\.(?:git|hg|svn|yarn|next|nuxt|turbo|cache)|__(?:tests?(?:[_-]\w+)?|specs?|mocks?|fixtures?|snapshots|integration|e2e)__)$/;

/** The configs of test runners. */
export const TEST_SETUP_FILE =
  /^(?:jest|vitest|playwright|cypress)\.(?:[\w-]+\.)*(?:config|setup|workspace)\./;

/** Files that define tables in a language of their own. */
export const SCHEMA_FILE = /\.(?:prisma|zmodel|sql)$/;
