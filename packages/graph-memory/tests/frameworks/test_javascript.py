"""Express, Next.js, React, and tests with titles."""


def test_express(project):
    project.build(
        {
            "users.js": """
                const express = require("express")
                const controller = require("./controller")
                const router = express.Router()
                router.get("/", controller.list)
                router.route("/:id").get(wrap(async (req, res) => { controller.find() }))
                    .delete(controller.admin, controller.remove)
                module.exports = router
            """,
            "controller.js": """
                exports.list = () => {}; exports.find = () => {}; exports.remove = () => {}
                exports.admin = () => {}; exports.auth = () => {}
            """,
            "app.js": """
                const express = require("express")
                const { auth, list } = require("./controller")
                const app = express()
                app.get("/health", function health() {})
                app.use(auth)
                const paths = { users: "/api/users" }
                app.use(paths.users, require("./users"))
                cache.get("key", list)
            """,
            "app.test.js": """
                const path = "/api/users"
                describe("users", () => {
                    it("lists them", () => request(app).get(path))
                    it.each([1])("finds %s", id => request(app).get(`${path}/${id}`))
                    test("removes one", () => request(app).delete("/api/users/1").expect(204))
                })
            """,
        }
    )
    assert project.routes() == {
        "GET /health health",
        "GET /api/users list",
        "GET /api/users/{id} GET /:id",
        "DELETE /api/users/{id} remove",
    }
    assert ("GET /:id", "find") in project.edges()
    guarded = {(handler, "auth") for handler in ("list", "GET /:id", "remove")}
    assert project.links("express:middleware") == guarded | {("remove", "admin")}
    tested = {("lists them", "list"), ("finds %s", "GET /:id"), ("removes one", "remove")}
    assert project.links("express:request") == tested
    assert project.symbols()["lists them"] == "test"


def test_handlers_in_an_object_that_a_function_fills(project):
    code = """
        function routes() { const made = {}; made.list = function () {}; return made }
        router.get("/all", routes().list)
    """
    project.build({"a.js": code})
    assert project.routes() == {"GET /all routes.list"}


NEXT = {
    "app/(shop)/items/[id]/page.tsx": """
        export default function Item() { fetch("/api/items", { method: "POST" }) }
        export function generateMetadata() {}
        export function helper() {}
    """,
    "app/api/items/route.ts": "export function GET() {}\nexport const POST = async () => {}",
    "pages/docs/[...slug].js": "function Docs() {}\nexport default Docs",
    "pages/index.js": "export default function Home() {}",
    "pages/_app.js": "export default function App() {}",
}


def test_next_routes_by_file(project):
    project.build(NEXT | {"package.json": '{"dependencies": {"next": "15"}}'})
    assert project.routes() == {
        "GET /items/{id} Item",
        "GET /api/items GET",
        "POST /api/items POST",
        "GET /docs/{slug*} Docs",
        "GET / Home",
    }
    assert project.links("nextjs:request") == {("Item", "POST")}
    loaded = {name for name, _ in project.entry_points()}
    assert {"generateMetadata", "App", "pages/_app.js"} <= loaded and "helper" not in loaded


def test_a_pages_folder_without_next_has_no_routes(project):
    project.build(NEXT | {"package.json": '{"dependencies": {"react": "19"}}'})
    assert project.routes() == project.entry_points() == set()


def test_react(project):
    project.build(
        {
            "Page.tsx": "export default function Page() { return <p /> }",
            "app.tsx": """
                import React, { lazy, memo } from "react"
                import { Route } from "react-router-dom"
                const Lazy = lazy(() => import("./Page"))
                function Row() {}
                const Fast = memo(Row)
                class Old extends React.Component { componentDidMount() {} }
                function App() {
                    return <Route path="/shop" element={<Old />}>
                        <Route path=":id" element={<Lazy />} /><Fast />
                    </Route>
                }
            """,
        }
    )
    assert {("App", "Page"), ("App", "Row")} <= project.edges()
    assert project.routes() == {"GET /shop Old", "GET /shop/{id} Page"}
    assert project.links("react:lifecycle") == {("Old", "Old.componentDidMount")}
