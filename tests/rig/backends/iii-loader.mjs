// Given to `node --import`, this makes `import "iii-sdk"` load the stand-in beside it.
import { register } from "node:module";
import { isMainThread } from "node:worker_threads";

export function resolve(specifier, context, next) {
  const standIn = new URL("iii-stand-in.mjs", import.meta.url).href;
  return next(specifier === "iii-sdk" ? standIn : specifier, context);
}

if (isMainThread) register(import.meta.url);
