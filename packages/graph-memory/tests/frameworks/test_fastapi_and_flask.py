"""FastAPI, Flask and SQLAlchemy."""

import pytest

API = {
    "config.py": "class Settings:\n    PREFIX: str = '/api/v1'\nsettings = Settings()",
    "deps.py": """
        from typing import Annotated
        from fastapi import Depends
        class User:
            def greet(self): ...
        def get_user(): return User()
        def session(): yield User()
        def check_key(): ...
        CurrentUser = Annotated[User, Depends(get_user)]
    """,
    "items.py": """
        from fastapi import APIRouter, Depends
        from deps import CurrentUser, session
        router: APIRouter = APIRouter(prefix="/items")
        @router.get("/{id}")
        def read(id, user: CurrentUser): user.greet()
        @router.get("/mine")
        def mine(user=Depends(session)): user.greet()
        @router.delete("/{id}")
        def remove(id): ...
    """,
    "main.py": """
        from fastapi import Depends, FastAPI
        import items
        from config import settings
        from deps import check_key
        def create():
            app = FastAPI()
            app.include_router(items.router, prefix=settings.PREFIX,
                               dependencies=[Depends(check_key)])
    """,
    "tests/test_items.py": """
        from config import settings
        def test_read(client): client.get(f"{settings.PREFIX}/items/1")
        def test_mine(client): client.get("api/v1/items/mine")
        async def test_remove(client, base): await client.delete(f"{base}/items/1")
        def test_wrong_method(client): client.put("/api/v1/items/1")
    """,
}


def test_fastapi_routes_and_their_tests(project):
    project.build(API)
    assert project.routes() == {
        "GET /api/v1/items/{id} read",
        "GET /api/v1/items/mine mine",
        "DELETE /api/v1/items/{id} remove",
    }
    tested = {("test_read", "read"), ("test_mine", "mine"), ("test_remove", "remove")}
    assert project.links("fastapi:request") == tested


def test_fastapi_dependencies_are_used_and_give_their_types(project):
    project.build(API)
    guarded = {(handler, "check_key") for handler in ("create", "read", "mine", "remove")}
    others = {("CurrentUser", "get_user"), ("mine", "session")}
    assert project.links("fastapi:depends") == guarded | others
    assert ("read", "CurrentUser") in project.edges("references")
    assert {("read", "User.greet"), ("mine", "User.greet")} <= project.edges()


def test_a_changed_prefix_moves_the_routes_of_other_files(project):
    project.build(API)
    project.build({"config.py": API["config.py"].replace("v1", "v2")})
    assert "GET /api/v2/items/mine mine" in project.routes()
    assert ("test_mine", "mine") not in project.links("fastapi:request")


def test_flask(project):
    project.build(
        {
            "web.py": """
                from flask import Blueprint, Flask, render_template
                from flask.views import MethodView
                from flask_restful import Api, Resource
                bills = Blueprint("bills", __name__, url_prefix="/old")
                @bills.before_request
                def load(): ...
                @bills.route("/<int:id>", methods=["GET", "POST"])
                def edit(id): return render_template("edit.html")
                @bills.app_template_filter("euro")
                def as_euro(value): ...
                class Home(MethodView):
                    def get(self): ...
                class Members(Resource):
                    def post(self): ...
                app = Flask(__name__)
                app.register_blueprint(bills, url_prefix="/bills")
                app.add_url_rule("/", view_func=Home.as_view("home"))
                Api(app, prefix="/api").add_resource(Members, "/members")
            """,
            "templates/edit.html": "{{ 1|euro }} {{ url_for('home') }}",
            "tests/test_web.py": """
                def test_edit(client): client.post(url_for("bills.edit", id=1))
                def test_add(client): client.post("/api/members")
            """,
        }
    )
    assert project.routes() == {
        "GET /bills/{id} edit",
        "POST /bills/{id} edit",
        "GET / Home.get",
        "POST /api/members Members.post",
    }
    tested = {("test_edit", "edit"), ("test_add", "Members"), ("test_add", "Members.post")}
    assert project.links("flask:request") == tested
    assert project.links("flask:middleware") == {("edit", "load")}
    assert project.links("template:filter") == {("templates/edit.html", "as_euro")}
    assert ("templates/edit.html", "Home.get") in project.links("flask:link")


MODELS = {
    "user.py": """
        from sqlalchemy import Column
        class User(Base):
            id = Column()
            def greet(self): ...
    """,
    "post.py": """
        from sqlalchemy.orm import Mapped, relationship
        class Post(Base):
            author = relationship("User", backref="posts")
            editor: Mapped["User"] = relationship()
            readers: Mapped[list["User"]] = relationship()
            def show(self): ...
    """,
}
QUERIES = {
    "post.author.greet()": "User.greet",
    "post.editor.greet()": "User.greet",
    "[each.greet() for each in post.readers]": "User.greet",
    "[each.show() for each in post.author.posts]": "Post.show",
    "session.query(Post).filter_by(id=1).one().show()": "Post.show",
    "session.get(Post, 1).show()": "Post.show",
    "session.scalars(select(Post).where(1)).first().show()": "Post.show",
    "(await session.execute(select(Post))).scalar_one().show()": "Post.show",
    "Post.query.get_or_404(1).show()": "Post.show",
}


@pytest.mark.parametrize(("code", "callee"), QUERIES.items())
def test_sqlalchemy_gives_models(project, code, callee):
    header = "from sqlalchemy import select\nfrom post import Post\n"
    project.build(MODELS | {"app.py": f"{header}async def main(session, post: Post): {code}"})
    assert {target for source, target in project.edges() if source == "main"} == {callee}
