/** What projects call the things through which they reach a database, whichever library is behind them. */

/** A receiver that may be an engine. */
export const ENGINE_NAME = /(?:engine(?:any)?|^eng|ql|driver|^db|database|^data|datastore)$/i;

/** Those of the former that a library's client has just as often. */
export const PLAIN_CLIENT_NAME = /^(?:db|database|data|driver)$/i;

/** A function that may run the statement which it is given. */
export const RUNNER_NAME = /^(?:db|sql|run|exec|query|fetch|select)|(?:query|rows?|one|all|raw)$/i;

/** An object that holds each model under its name. */
export const MODEL_REGISTRY_NAME = /^(?:db|models)$/;
