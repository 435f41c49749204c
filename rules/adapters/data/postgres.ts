/** What the census knows of PostgreSQL's row-level security, and of the platforms that build on it. */
export const POSTGRES_SECURITY = {
  /** A project that uses one of these has a PostgreSQL database. */
  packages: [
    ...['pg', 'pg-promise', 'postgres', 'slonik', '@vercel/postgres', '@neondatabase/serverless'],
    ...['@electric-sql/pglite', '@prisma/adapter-pg', '@mikro-orm/postgresql', '@supabase/*'],
  ],
  /** The service's own roles. A policy for these alone gives a user nothing. */
  trustedRoles: ['service_role', 'postgres', 'supabase_admin', 'supabase_auth_admin'],
  /** SQL that asks who is calling. */
  caller: /\b(?:auth\.(?:uid|jwt|email|user_id|session)|current_setting)\s*\(|\b(?:current|session)_user\b/i,
  /** SQL that reads a setting of the application's own, which it sets on its connection for each request. */
  ownSetting: /\bcurrent_setting\s*\(\s*'?(?!'?request\.)/i,
  /** Names and roles, folded, that mark the staff of the platform and not the admin of one tenant. */
  staff: /servicerole|super(?:admin|user)|platform(?:admin|staff)|isstaff|bypassrls/,
};
