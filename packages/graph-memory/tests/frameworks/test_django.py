"""Django: URLs and the tests that request them, the ORM, templates, signals and tasks."""

import pytest

SITE = {
    "site/urls.py": """
        from django.urls import include, path, re_path
        from django.contrib.auth.decorators import login_required
        from django.views.generic import TemplateView
        from shop import views
        admin_patterns = [path("stock/", views.stock, name="stock")]
        urlpatterns = [
            path("shop/", include("shop.urls")),
            path("admin/", include((admin_patterns, "admin"))),
            path("v1/", include([re_path(r"^files/(?P<name>.+)$", login_required(views.file))])),
            path("about/", TemplateView.as_view(template_name="about.html")),
        ]
    """,
    "shop/__init__.py": "",
    "shop/urls.py": """
        from django.urls import path
        from rest_framework.routers import DefaultRouter
        from . import views
        app_name = "shop"
        router = DefaultRouter()
        router.register("api/orders", views.Orders, basename="order")
        urlpatterns = [
            path("items/new/", views.Create.as_view(), name="new"),
            path("items/<slug:slug>/", views.item, name="item"),
        ] + router.urls
    """,
    "shop/views.py": """
        from django.views.generic import FormView
        from rest_framework.decorators import action
        from rest_framework.viewsets import ModelViewSet
        def stock(request): ...
        def file(request, name): ...
        def item(request, slug): ...
        class Create(FormView):
            def post(self, request): ...
            def form_valid(self, form): ...
        class Orders(ModelViewSet):
            def list(self, request): ...
            @action(detail=True, methods=["post"])
            def pay_now(self, request, pk): ...
    """,
}


def test_routes_have_their_whole_paths(project):
    project.build(SITE)
    assert project.routes() == {
        "/admin/stock/ stock",
        "/v1/files/{name*} file",
        "/about/ site/urls.py",
        "POST /shop/items/new/ Create.post",
        "/shop/items/{slug}/ item",
        "GET /shop/api/orders/ Orders.list",
        "/shop/api/orders/{pk}/ Orders",
        "POST /shop/api/orders/{pk}/pay_now/ Orders.pay_now",
    }
    assert ("Create", "Create.form_valid") in project.links("library:callback")
    assert {("item", "django:route"), ("urlpatterns", "django:urls")} <= project.entry_points()


REQUESTS = {
    'self.client.get("/shop/items/hat/?page=2")': {"item"},
    'self.client.get(f"/shop/items/{self.slug}/")': {"item"},
    'self.client.get("/shop/items/%s/" % slug)': {"item"},
    'self.client.get("/shop/items/{}/".format(slug))': {"item"},
    'self.client.get("/shop/items/" + slug + "/")': {"item"},
    'self.client.get("/shop/items/new/")': {"Create"},
    'self.client.post("/shop/items/new/", {})': {"Create", "Create.post"},
    'self.client.get("/v1/files/a/b.txt")': {"file"},
    'self.client.get(reverse("shop:item", args=[1]))': {"item"},
    'self.client.get(reverse("admin:stock") + "?q=1")': {"stock"},
    'self.client.get(reverse("shop:order-list"))': {"Orders", "Orders.list"},
    'self.client.post(reverse("shop:order-pay-now"))': {"Orders.pay_now"},
    "self.client.get(self.url)": {"stock"},
    "self.client.get(url_of(slug))": {"item"},
    'self.client.get("/about/")': set(),
    'self.client.get("/nowhere/")': set(),
    'self.client.get("https://other.org/admin/stock/")': set(),
}


@pytest.mark.parametrize(("code", "handlers"), REQUESTS.items())
def test_a_request_reaches_its_handler(project, code, handlers):
    test = f"""
        from django.urls import reverse
        def url_of(slug) -> str: return f"/shop/items/{{slug}}/"
        class T:
            def setUp(self): self.url = reverse("admin:stock")
            def test(self, slug): {code}
    """
    project.build(SITE | {"tests/test_it.py": test})
    assert project.links("django:request") == {("T.test", handler) for handler in handlers}


def test_a_url_that_a_test_only_mentions_is_a_possible_request(project):
    project.build(SITE | {"tests/test_it.py": 'def test(): check_page("/admin/stock/")'})
    assert project.links("django:url", known=False) == {("test", "stock")}


MODELS = {
    "settings.py": 'AUTH_USER_MODEL = "people.Person"',
    "people/models.py": """
        from django.contrib.auth.models import AbstractUser
        class Person(AbstractUser):
            def greet(self): ...
    """,
    "api/models.py": """
        from django.conf import settings
        from django.db import models
        class CheckQuerySet(models.QuerySet):
            def late(self): return self.filter(name="")
        class Check(models.Model):
            name = models.CharField()
            user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
            parent = models.ForeignKey("self", models.CASCADE, related_name="children")
            watchers = models.ManyToManyField("people.Person")
            objects = CheckQuerySet.as_manager()
            def url(self): ...
        class Flip(models.Model):
            owner = models.ForeignKey(Check, models.CASCADE)
            def send(self): ...
    """,
}
ORM = {
    "flip.owner.url()": {"Check.url"},
    "flip.owner.parent.url()": {"Check.url"},
    "flip.owner.user.greet()": {"Person.greet"},
    "[each.greet() for each in flip.owner.watchers.all()]": {"Person.greet"},
    "flip.owner.flip_set.first().send()": {"Flip.send"},
    "flip.owner.children.get().url()": {"Check.url"},
    "Flip.objects.filter(id=1).order_by('id')[0].send()": {"Flip.send"},
    "Flip.objects.get_or_create()[0].send()": {"Flip.send"},
    "Check.objects.all().late().first().url()": {"CheckQuerySet.late", "Check.url"},
    "get_object_or_404(Check, id=1).url()": {"Check.url"},
    "get_user_model().objects.get().greet()": {"Person.greet"},
    "apps.get_model('api', 'Flip').objects.last().send()": {"Flip.send"},
}


@pytest.mark.parametrize(("code", "callees"), ORM.items())
def test_relations_and_managers_give_models(project, code, callees):
    project.build(MODELS | {"app.py": f"from api.models import *\ndef main(flip: Flip): {code}"})
    assert {callee for caller, callee in project.edges() if caller == "main"} == callees


def test_queries_and_forms_use_the_fields_that_they_name(project):
    code = """
        from django import forms
        from api.models import Check, Flip
        def find(): Flip.objects.filter(owner__name__startswith="a")
        class Form(forms.ModelForm):
            class Meta:
                model = Check
                fields = ["name"]
    """
    project.build(MODELS | {"app.py": code})
    expected = {("find", "Flip.owner"), ("find", "Check.name"), ("Form.Meta", "Check.name")}
    assert project.links("orm:field") == expected


def test_what_a_library_holds_is_a_possible_receiver(project):
    code = """
        from django.views import View
        class Page(View):
            def get(self): self.request.user.greet()
    """
    project.build(MODELS | {"app.py": code})
    assert ("greet", "receiver") in project.unresolved()


def test_templates_use_filters_tags_routes_and_their_variables(project):
    files = {
        "shop/templatetags/money.py": """
            from django import template
            register = template.Library()
            @register.filter(name="euro")
            def as_euro(value): ...
            @register.simple_tag
            def total(): ...
            @register.filter
            def unused(value): ...
        """,
        "shop/templates/base.html": "{% block body %}{% endblock %}",
        "shop/templates/shop/flips.html": """
            {% extends "base.html" %}{% load money %}
            {% for flip in flips %}{{ flip.owner.url|euro }} {{ other.send }}{% endfor %}
            <a href="{% url 'shop:item' slug %}">{% total %}</a> {# {{ 1|unused }} #}
        """,
        "app.py": """
            from api.models import Flip
            def page(request):
                context = {"flips": Flip.objects.all()}
                return render(request, "shop/flips.html", context)
        """,
        "public/index.html": "<p>plain</p>",
    }
    report = project.build(SITE | MODELS | files)
    page = "shop/templates/shop/flips.html"
    assert project.links("template:name") == {("page", page), (page, "shop/templates/base.html")}
    assert project.links("template:filter") == {(page, "as_euro")}
    assert project.links("template:tag") == {(page, "total")}
    assert project.links("template:library") == {(page, "shop/templatetags/money.py")}
    assert project.links("template:variable") == {(page, "Flip.owner"), (page, "Check.url")}
    assert project.links("django:link") == {(page, "item")}
    assert ("send", "receiver") in project.unresolved()
    assert report.skipped == {"unsupported": 1}


def test_signals_tasks_and_strings(project):
    files = {
        "jobs.py": """
            from celery import shared_task
            from django.dispatch import Signal, receiver
            from api.models import Flip
            paid = Signal()
            @shared_task(name="mail")
            def send_mail(): ...
            @receiver(paid)
            def on_paid(): send_mail.delay()
            def on_flip(): app.send_task("mail")
            post_save.connect(on_flip, sender=Flip)
            class Timer: ...
        """,
        "conf.py": 'MIDDLEWARE = ["jobs.Timer", "other.Timer"]\nAPP = "jobs:on_flip" #"jobs.paid"',
        "api/migrations/0001_initial.py": "class Migration: ...",
        "api/management/commands/prune.py": "class Command: ...",
        "cron.py": "def nightly(): call_command('prune')",
        "pyproject.toml": '[project.scripts]\nflip = "jobs:on_flip"',
    }
    project.build(MODELS | files)
    assert project.links("signal:receiver") == {("paid", "on_paid"), ("Flip", "on_flip")}
    assert project.links("task:enqueue") == {("on_paid", "send_mail")}
    assert project.links("task:name") == {("on_flip", "send_mail")}
    assert project.links("django:command") == {("nightly", "Command")}
    strings = {("MIDDLEWARE", "Timer"), ("APP", "on_flip"), ("AUTH_USER_MODEL", "Person")}
    assert project.links("python:string") == strings
    assert project.entry_points() >= {
        ("api/migrations/0001_initial.py", "django:migration"),
        ("Migration", "django:migration"),
        ("send_mail", "task:worker"),
        ("on_flip", "python:script"),
    }
