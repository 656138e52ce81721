"""Each case's `main` calls exactly the definitions listed with it."""

import pytest

PETS = """
    export class Cat { speak() {} }
    export class Dog { speak() {} }
"""
CAT = {"pets.ts:Cat.speak"}
BOTH = {"pets.ts:Cat.speak", "pets.ts:Dog.speak"}

RECEIVERS = {
    "annotation": ("function main(pet?: Cat | null) { pet?.speak() }", CAT),
    "union": ("type Pet = Cat | Dog; function main(pet: Pet) { pet.speak() }", BOTH),
    "untyped": ("function main(pet: any) { pet.speak() }", set()),
    "outside type": ("function main(pet: HTMLElement) { pet.speak() }", set()),
    "cast": ("function main(pet: Dog) { (pet as any as Cat).speak() }", CAT),
    "top-level constant": ("const main = () => pet.speak(); const pet = new Cat()", CAT),
    "block scope": ("function main(a: Cat, b: Dog) { { const a = b } a.speak() }", CAT),
    "assigned later": (
        "let pet; setUp(() => { pet = new Cat() }); const main = () => pet.speak()",
        CAT,
    ),
    "destructured": ("function main({ a: [, pet] }: { a: [Dog, Cat] }) { pet.speak() }", CAT),
    "instanceof": ("function main(p: Cat | Dog) { if (p instanceof Dog) return; p.speak() }", CAT),
    "loop": ("function main(m: Map<Dog, Cat>) { for (const [, v] of m) v.speak() }", CAT),
    "array methods": (
        "function main(a: { pet: Cat }[]) { a.map(x => x.pet).filter(x => x).at(0)!.speak() }",
        CAT,
    ),
    "record": ("function main(r: Record<string, Cat>) { Object.values(r)[0].speak() }", CAT),
    "promise": ("async function main(p: Promise<Cat>) { (await p.then(x => x)).speak() }", CAT),
    "indexed type": (
        "interface H { p: Cat }; function main(p: Partial<H>['p']) { p.speak() }",
        CAT,
    ),
    "constraint": ("function main<T extends Cat>(pet: T) { pet.speak() }", CAT),
    "parameter property": (
        "class Box<T> { constructor(readonly item: T) {} }; class Basket extends Box<Cat> {}\n"
        "function main(basket: Basket) { basket.item.speak() }",
        CAT,
    ),
    "getter": (
        "class Home { get pet() { return new Cat() } }; const main = (h: Home) => h.pet.speak()",
        CAT,
    ),
    "declared function type": ("const main: (pet: Cat) => void = pet => pet.speak()", CAT),
    "type and value of one name": (
        "const Pet = new Dog(); type Pet = Cat; function main(pet: Pet) { pet.speak() }",
        CAT,
    ),
    "variance": ("class B<in out T> { item!: T }; const main = (b: B<Cat>) => b.item.speak()", CAT),
    "signatures without semicolons": (
        "interface F {\n  (a: 1): Dog\n  // b\n  <T>(a: T, b: T): Cat\n}\n"
        "function main(f: F) { f(1, 2).speak() }",
        CAT,
    ),
}

RESULTS = {
    "inferred": "const get = async () => new Cat(); const main = async () => (await get()).speak()",
    "generic": "function get<T>(make: new () => T): T {}; function main() { get(Cat).speak() }",
    "explicit": "function get<T>(): T {}; async function main() { (await get<Cat>()).speak() }",
    "overload": "function get(): Dog; function get(a: 1): Cat; function get(a?) {}\n"
    "function main() { get(1).speak() }",
    "callback": "function get<T>(a: T[], f: (x: T) => void) {}\n"
    "function main(pets: Cat[]) { get(pets, pet => { pet.speak() }) }",
    "callback in options": "function get(o: { on(x: Cat): void }) {}\n"
    "function main() { get({ on: pet => pet.speak() }) }",
    "guard": "function get(x): x is Cat {}; function main(x) { get(x) && x.speak() }",
}


def callees(project, code):
    app = "import { Cat, Dog } from './pets';\n" + code
    assert project.build({"pets.ts": PETS, "app.ts": app}).with_errors == 0
    return project.callees("main")


@pytest.mark.parametrize(("code", "expected"), RECEIVERS.values(), ids=RECEIVERS)
def test_receiver(project, code, expected):
    assert callees(project, code) == expected


@pytest.mark.parametrize("code", RESULTS.values(), ids=RESULTS)
def test_result_of_a_call(project, code):
    assert callees(project, code) == CAT | {"app.ts:get"}


@pytest.mark.parametrize(
    "code",
    [
        "import { add } from '../lib/src/sums.js'; const main = () => add()",
        "import plus from '../lib/src/sums'; const main = () => plus()",
        "import * as all from '../lib/src'; const main = () => all.add()",
        "import { sums } from '../lib/src/'; const main = () => sums.add()",
        "import { plus } from '@shop/lib'; const main = () => plus()",
        "import { add } from '@shop/lib/math'; const main = () => add()",
        "import { add } from '~/sums'; const main = () => add()",
        "import { add } from 'lib/src/sums'; const main = () => add()",
        "const { add } = require('../lib/src/sums'); const main = () => add()",
        "async function main() { (await import('../lib/src/sums')).add() }",
    ],
)
def test_imports(project, code):
    options = '{"baseUrl": ".", /* aliases */ "paths": {"~/*": ["lib/src/*",],},}'
    project.build(
        {
            "tsconfig.base.json": b"\xef\xbb\xbf" + b'{"compilerOptions": %s}' % options.encode(),
            "app/tsconfig.json": '{"extends": "../tsconfig.base"} // https://example.com',
            "lib/package.json": """{"name": "@shop/lib", "exports":
                {".": {"import": "./dist/index.js"}, "./math": "./dist/sums.js"}}""",
            "lib/src/index.ts": "export * from './sums'; export * as sums from './sums';\n"
            "export { default as plus } from './sums'",
            "lib/src/sums.ts": "export function add() {}\nexport default add",
            "app/sums.ts": "export function add() {}",
            "app/main.ts": code,
        }
    )
    assert project.callees("main") == {"lib/src/sums.ts:add"}


def test_only_exports_can_be_imported(project):
    main = "import { hidden } from './b'; import { map } from 'lodash'; hidden(); map()"
    project.build({"a.ts": main, "b.ts": "function hidden() {}\nexport function map() {}"})
    assert project.edges() == set()
    assert project.unresolved() == {("hidden", "missing")}


def test_commonjs_and_prototypes(project):
    queue = """
        function Queue() { this.log = require('./log') }
        Queue.prototype.push = function () { this.log.write(); this.grow() }
        Queue.prototype.grow = function () {}
        Queue.create = () => new Queue()
        module.exports = Queue
    """
    main = "const Queue = require('./queue')\nfunction main() { Queue.create().push() }"
    project.build({"queue.js": queue, "log.js": "exports.write = () => {}", "main.js": main})
    assert project.callees("main") == {"queue.js:Queue.create", "queue.js:Queue.push"}
    assert project.callees("Queue.push") == {"log.js:write", "queue.js:Queue.grow"}


def test_classes_objects_and_namespaces(project):
    code = """
        interface Store { save(): void }
        class Base { constructor() {}; static save() {}; save() {} }
        class Disk extends Base implements Store {
            constructor() { super() }
            save() { super.save(); Disk.save(); this.#sync() }
            #sync = () => {}
        }
        const api = { get() { this.send() }, send: () => {} }
        namespace Tools { export function run() {} }
        function main(store: Store) { store.save(); api.get(); Tools.run() }
    """
    project.build({"a.ts": code})
    assert project.callees("main") == {"a.ts:Store.save", "a.ts:api.get", "a.ts:Tools.run"}
    assert project.callees("api.get") == {"a.ts:api.send"}
    assert project.callees("Disk.constructor") == {"a.ts:Base.constructor"}
    assert project.callees("Disk.save") == {"a.ts:Base.save", "a.ts:Disk.#sync"}
    assert project.edges("overrides") == {("Disk.save", "Base.save"), ("Disk.save", "Store.save")}


@pytest.mark.parametrize("suffix", ["tsx", "jsx", "js"])
def test_an_element_calls_its_component(project, suffix):
    code = """
        const Plain = () => null, Wrapped = memo(() => null), div = () => null
        function main() { return <div><Plain>{label()}</Plain><Wrapped /></div> }
        function label() {}
    """
    project.build({f"a.{suffix}": code})
    assert {target for _, target in project.edges()} == {"Plain", "Wrapped", "label"}
