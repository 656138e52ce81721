import random

import pytest

from codex_graph_memory.extraction import extract
from codex_graph_memory.languages import language_for

SHOP = {
    "src/shop.ts": """
        export class Item { price() { return 1 } }
        export function items(): Item[] { return [] }
        export function money(n) {}
        export function save() {}
    """,
}

VUE = """\
<template>
  <!-- <Gone /> {{ money(0) }} -->
  <ul v-if="list.length > 0">
    <cart-row v-for="(item, i) in list" :key="i" :price="item.price()" @click="add" />
    <template #foot="{ save }">{{ save() }} it's {{ money({ a: { b: 1 } }) }}</template>
  </ul>
  <Badge />
</template>

<script setup lang="ts">
import { ref } from 'vue'
import CartRow from './CartRow.vue'
import { items, money, save } from './shop'
const list = ref(items())
function add() { save() }
</script>
<style>.a { color: red }</style>
"""
PUG = """\
<template lang="pug">
ul(v-if="list.length > 0")
  //- Gone {{ money(0) }}
  cart-row.wide(v-for="(item, i) in list", :price="item.price()", @click="add")
  p it's {{ money(1) }}

Badge
</template>
""" + VUE[VUE.index("\n<script") :]
SVELTE = """\
<!-- <Gone /> {money(0)} -->
{#if list.length > 0}
  {#each list as item, i (i)}
    <CartRow title="a {item.price()}" on:click={add} />
  {/each} it's {money({ a: "}" })}
{/if}
<script lang="ts">
  import CartRow from './CartRow.svelte'
  import { items, money, save } from './shop'
  let list = $state(items())
  function add() { save() }
</script>
<style>.a { color: red }</style>
"""
ASTRO = """\
---
import CartRow from './CartRow.astro'
import { items, money, save } from './shop'
const list = items(); function add() { save() }
---
<!-- <Gone /> {money(0)} -->
<CartRow click={add} /> it's {money(1)}
{list.map((item) => <li>it's<br>{item.price()}</li>)}
<style>.a { color: red }</style>
"""
CARTS = [("vue", VUE), ("vue", PUG), ("svelte", SVELTE), ("astro", ASTRO)]
NAMES = ["vue", "pug", "svelte", "astro"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("suffix", "cart"), CARTS, ids=NAMES)
def test_a_component_uses_what_its_script_and_markup_name(project, suffix, cart, newline):
    files = {f"src/Cart.{suffix}": cart.replace("\n", newline).encode("utf-8-sig")}
    report = project.build(SHOP | files | {f"src/CartRow.{suffix}": "", "src/Gone.vue": ""})
    assert report.with_errors == 0
    assert project.edges() == {
        *(("Cart", name) for name in ("items", "money", "Item.price")),
        ("Cart.add", "save"),
    }
    assert project.links(f"{suffix}:component") == {("Cart", "CartRow")}
    assert ("Cart", "Cart.add") in project.edges("references")
    query = "SELECT name, edges.line FROM edges JOIN symbols ON id = target_id WHERE edges.kind = ?"
    for name, line in project.rows(query, "calls"):
        assert f"{name}(" in cart.splitlines()[line - 1]


@pytest.mark.parametrize(("suffix", "cart"), CARTS, ids=NAMES)
def test_damaged_components_are_read_without_a_fault(suffix, cart):
    chance = random.Random(1)
    for _ in range(150):
        start = chance.randrange(len(cart))
        damaged = (
            cart[:start] + chance.choice("<>{}\"'/ ") + cart[start + chance.choice([1, 999]) :]
        )
        code = language_for(suffix).decode(damaged.encode())
        assert extract(f"a.{suffix}", code.encode()).faults == []


def test_the_options_of_a_vue_component_are_its_members(project):
    project.build(
        SHOP
        | {
            "src/mixin.js": "export default { methods: { track() {} } }",
            "src/row.vue": "",
            "src/Cart.vue": """
                <template>
                  <line-item @click="add">{{ total }} {{ first.price() }}</line-item>
                </template>
                <script>
                import mixin from './mixin'
                import { Item, save } from './shop'
                export default {
                  mixins: [mixin],
                  components: { LineItem: () => import('./row') },
                  data() { return { first: new Item() } },
                  computed: { total() { return 1 } },
                  mounted() { this.add(); this.$emit('ready') },
                  methods: { save, add() { this.save(); this.track() } },
                }
                </script>
            """,
        }
    )
    assert project.edges() == {
        ("Cart", "Item.price"),
        ("Cart.data", "Item"),
        ("Cart.mounted", "Cart.add"),
        ("Cart.add", "save"),
        ("Cart.add", "default.track"),
    }
    assert project.edges("references") >= {
        ("Cart", name) for name in ("Cart.add", "Cart.total", "Cart.mounted", "Row")
    }


def test_global_components_stores_and_routes_of_vue(project):
    project.build(
        {
            "package.json": '{"dependencies": {"vue-router": "4"}}',
            "src/Icon.vue": "",
            "src/Button.vue": "",
            "src/Order.vue": "",
            "src/store.ts": "export const useCart = defineStore('c', { actions: { add() {} } })",
            "src/main.ts": """
                import Icon from './Icon.vue'
                import Home from './Home.vue'
                app.component('app-icon', Icon)
                const routes = [{ path: '/shop', component: Home, children: [
                  { path: 'order/:id', component: () => import('@/Order.vue') },
                ] }]
            """,
            "src/Home.vue": """
                <script setup>
                import { Button } from 'a-library'
                import { useCart } from './store'
                const cart = useCart()
                </script>
                <template>
                  <AppIcon @click="cart.add()" /><Button /><button /><order />
                </template>
            """,
        }
    )
    assert project.links("vue:component") == {("Home", "Icon"), ("Home", "Order")}
    assert project.edges() == {("Home", "useCart"), ("Home", "useCart.add")}
    assert project.routes() == {"GET /shop Home", "GET /shop/order/{id} Order"}


def test_nuxt_imports_and_routes_by_place(project):
    project.build(
        {
            "package.json": "{}",
            "composables/cart.ts": "export function useCart() {}",
            "components/shop/Row.vue": "",
            "server/api/items/[item-id].get.ts": "export default defineEventHandler(() => 1)",
            "pages/cart/index.vue": "<template><LazyShopRow :a='useCart()' /></template>",
        }
    )
    assert (project.edges(), project.routes()) == (set(), set())
    project.build({"package.json": '{"dependencies": {"nuxt": "3"}}'})
    assert project.edges() == {("Cart", "useCart")}
    assert project.links("vue:component") == {("Cart", "Row")}
    assert project.routes() == {"GET /cart Cart", "GET /api/items/{item_id} default"}


def test_sveltekit_and_astro_route_by_place(project):
    project.build(
        {
            "kit/package.json": '{"devDependencies": {"@sveltejs/kit": "2"}}',
            "kit/src/lib/cart.ts": "export const cart = writable([]); export function focus() {}",
            "kit/src/routes/(shop)/items/[id]/+page.svelte": """
                <script>import { cart, focus } from '$lib/cart'</script>
                <p use:focus>{$cart.length}</p>
            """,
            "kit/src/routes/(shop)/items/[id]/+page.server.ts": "export function load() {}",
            "kit/src/routes/api/+server.ts": "export const POST = () => 1",
            "site/package.json": '{"dependencies": {"astro": "5"}}',
            "site/src/pages/about.astro": "<p />",
        }
    )
    assert project.routes() == {
        "GET /items/{id} Page",
        "GET /items/{id} load",
        "POST /api POST",
        "GET /about About",
    }
    assert project.edges("references") >= {("Page", "cart"), ("Page", "focus")}
    assert ("load", "sveltekit:file") in project.entry_points()
