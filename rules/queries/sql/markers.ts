/* Names that carry through the parser what PostgreSQL's grammar has no words for. */

/** A name or a condition that could not be read. */
export const LOST = 'lost_in_code';
/** A function whose arguments are conditions, of which the program picks one. */
export const EITHER = 'either_in_code';
/** A column that stands for all the members of a bound object. */
export const OBJECT = 'object_in_code';
/** Schemas for the table of an `INSERT OR REPLACE` and an `INSERT IGNORE`. */
export const REPLACES = 'replaces_in_code';
export const IGNORES = 'ignores_in_code';
