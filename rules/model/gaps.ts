interface GapAdvice {
  /** What the gap may hide. */
  hides: string;
  /** What the user can do about it. */
  remedy: string;
}

/** The words of `gaps[].kind`, which are stable. docs/limits.md is generated from this. */
export const GAP_KINDS = {
  'unreadable-file': {
    hides: 'Any data call, entry or table in the file or folder.',
    remedy: 'Repair it, or list it under `ignore`.',
  },
  'unreadable-manifest': {
    hides: 'Calls through the aliases and packages that a `package.json` or `tsconfig.json` defines.',
    remedy: 'Repair the file.',
  },
  bundle: {
    hides: 'Data calls and entries in generated or vendored code.',
    remedy:
      'Nothing, if it is not server code of yours. List it under `ignore` to drop the gap, or under `include` to have it read.',
  },
  'assumed-tests': {
    hides: 'Data calls and entries in a folder that only its name marks as tests.',
    remedy: 'List the folder under `include` or `ignore`.',
  },
  'unresolved-import': {
    hides: 'Calls into the imported module, and calls that it makes back.',
    remedy:
      'Generate the missing file, declare the alias in `tsconfig.json`, or analyse the folder that holds both.',
  },
  'dynamic-code': {
    hides: 'Calls made by `eval`, `new Function` or a module whose name is computed.',
    remedy: 'Mark what it calls with `tenant-audit: entry`.',
  },
  'computed-call': {
    hides: 'The target of a call such as `object[name]()`.',
    remedy: 'Give the object a type, or mark the targets with `tenant-audit: entry`.',
  },
  'unread-library': {
    hides: 'Every query or route of a library that has no adapter.',
    remedy: 'Describe it under `adapters`, or acknowledge it under `unread`.',
  },
  'unknown-method': {
    hides:
      "What a method, getter, operator or option that a library's adapter does not know does to a query.",
    remedy: 'If it scopes the query, list it under `scopes`. Otherwise review the query yourself.',
  },
  'undescribed-table': {
    hides:
      'Every call to a table that belongs to a tenant through a parent, in a project whose schema is not in sight.',
    remedy:
      'Add the schema to the analysed folder, or list the table under `tables.tenant` or `tables.global`.',
  },
  'database-function': {
    hides: 'What a function of the database does, where row-level security may not hold it.',
    remedy: "Check that the function keeps to the caller's tenant.",
  },
  'missing-handler': {
    hides: 'What a route does.',
    remedy: 'Mark its handler with `tenant-audit: entry request`.',
  },
  limit: {
    hides: 'What lies past one of the bounds of the analysis.',
    remedy: 'Review the place yourself, or simplify the code.',
  },
  'unused-setting': {
    hides: 'Whatever the setting was meant to have checked.',
    remedy: 'Correct the name in the config.',
  },
  'internal-error': {
    hides: 'Whatever the failed question would have found.',
    remedy: 'Report the bug. Until it is fixed, list the file under `ignore`.',
  },
} satisfies Record<string, GapAdvice>;

export type GapKind = keyof typeof GAP_KINDS;
