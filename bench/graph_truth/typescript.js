// Prints the call edges in a folder's .ts and .tsx files, as the TypeScript checker sees them.
// Usage: node typescript.js PATH_TO_TYPESCRIPT FOLDER. The format is in ../data/graph/README.md.
const path = require("path");
const ts = require(path.resolve(process.argv[2]));

const root = path.resolve(process.argv[3]);
const paths = ts.sys.readDirectory(root, [".ts", ".tsx"]).filter((p) => !p.endsWith(".d.ts"));
const program = ts.createProgram(paths, {
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  target: ts.ScriptTarget.ESNext,
  jsx: ts.JsxEmit.Preserve,
  strict: true,
  types: [],
});
const checker = program.getTypeChecker();
const sources = paths.map((p) => program.getSourceFile(p));
const defs = [];
const numbers = new Map();

const lineOf = (node) => node.getSourceFile().getLineAndCharacterOfPosition(node.getStart()).line + 1;
const isFunction = (node) => node && (ts.isArrowFunction(node) || ts.isFunctionExpression(node));

function kindOf(node) {
  if (ts.isClassLike(node)) return "c";
  if (ts.isMethodDeclaration(node) || ts.isConstructorDeclaration(node)) return node.body && "m";
  if (ts.isFunctionDeclaration(node)) return node.body && "f";
  if (ts.isPropertyDeclaration(node) && isFunction(node.initializer)) return "m";
  const holdsValue = ts.isVariableDeclaration(node) || ts.isPropertyAssignment(node);
  return holdsValue && isFunction(node.initializer) && "f";
}

function define(node, file) {
  const kind = kindOf(node);
  if (kind) {
    const line = lineOf(node.name ?? node);
    numbers.set(node, defs.length);
    defs.push([file, line, kind, node.name?.getText() ?? "constructor", [lineOf(node), line], []]);
  }
  ts.forEachChild(node, (child) => define(child, file));
}

function relateOverrides(node, number) {
  if (!ts.isMethodDeclaration(node) || !ts.isClassLike(node.parent)) return;
  const waiting = [checker.getTypeAtLocation(node.parent)];
  for (const type of waiting) {
    const declared = type.target ?? type;
    waiting.push(...(declared.isClassOrInterface() ? checker.getBaseTypes(declared) : []));
    for (const inherited of type.getProperty(node.name.getText())?.declarations ?? []) {
      if (inherited !== node && numbers.has(inherited)) defs[numbers.get(inherited)][5].push(number);
    }
  }
}

// Definitions, [] for a callee outside the project, or null for no verdict.
function targetsOf(name) {
  let symbol = checker.getSymbolAtLocation(name);
  if (symbol && symbol.flags & ts.SymbolFlags.Alias) symbol = checker.getAliasedSymbol(symbol);
  const declarations = symbol?.declarations ?? [];
  const own = declarations.filter((node) => numbers.has(node)).map((node) => numbers.get(node));
  if (own.length) return own;
  const isOutside = (node) => program.isSourceFileDefaultLibrary(node.getSourceFile());
  return declarations.length && declarations.every(isOutside) ? [] : null;
}

function sitesIn(node, found) {
  if (ts.isCallExpression(node) || ts.isNewExpression(node)) {
    const callee = node.expression;
    const name = ts.isPropertyAccessExpression(callee) ? callee.name : callee;
    const form = name === callee ? "n" : /^(this|super)$/.test(callee.expression.getText()) ? "s" : "a";
    const targets = ts.isMemberName(name) ? targetsOf(name) : null;
    found.push([lineOf(node), lineOf(name), ts.isMemberName(name) ? name.text : "", form, -1, targets]);
  }
  ts.forEachChild(node, (child) => void sitesIn(child, found));
  return found;
}

sources.forEach((source, file) => define(source, file));
numbers.forEach((number, node) => relateOverrides(node, number));
numbers.forEach((number, node) => {
  if (ts.isConstructorDeclaration(node)) defs[numbers.get(node.parent)][5].push(number);
});
const files = paths.map((p) => path.relative(root, p).split(path.sep).join("/"));
console.log(JSON.stringify({ files, defs, sites: sources.map((source) => sitesIn(source, [])) }));
