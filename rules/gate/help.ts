export const HELP = `Finds where a caller can reach another tenant's rows, and proves that no request reaches a sweep.

Usage
  tenant-audit [check] [DIR]      report findings; exit 0 clean, 1 errors, 2 could not run
  tenant-audit routes [DIR]       list every route: its tenant, checks, tables and findings
  tenant-audit census [DIR]       list every data call and its classification
  tenant-audit why TARGET [DIR]   show who reaches FILE:LINE or a function, and how
  tenant-audit baseline [DIR]     accept today's findings, so that only new ones fail
  tenant-audit init [DIR]         detect the stack and the tenant key, and write the config

  DIR defaults to the root of the project that you stand in.

Options
  --format FORMAT      text (default), json, sarif, github, markdown or html
  --output FILE        write to a file; its extension chooses the format if --format does not
  --config FILE        read this config, not the nearest tenant-audit.config.json
  --preset PRESET      recommended (default) or strict
  --tenant-key NAME    a name that holds the tenant; repeatable; replaces the defaults
  --all                check, census: give every finding in full, warnings too
  --watch              check: keep running, and say what each change does
  --since REF          check, census, routes: also show what changed since a commit or branch
  --baseline FILE      use this baseline, not tenant-audit.baseline.json
  --no-baseline        check, census, routes: report accepted findings too
  --prune              baseline: drop what has been fixed, and accept nothing new
  --no-cache           neither read nor write the cache
  -h, --help           show this help
  -v, --version        show the version
`;
