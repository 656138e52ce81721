"""A small shop whose graph can be worked out by eye, and ways to ask about it."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from codex_graph_memory.__main__ import INTEGRATION

SHOP = {
    "README.md": "Prices come from round_cents.\n",
    "shop/__init__.py": "from .cart import Cart\n",
    "shop/money.py": """
        import decimal

        RATE = 20


        def round_cents(amount):
            return decimal.Decimal(round(amount, 2))


        def add_tax(amount):
            return round_cents(amount * (100 + RATE) / 100)


        def discount(amount):
            half = round_cents(amount / 2)
            return round_cents(amount - half)
    """,
    "shop/cart.py": """
        from .money import add_tax, round_cents
        from .pay.base import Gateway


        class Cart:
            def __init__(self):
                self.prices = []

            def total(self):
                return add_tax(sum(self.prices))

            def rounded(self):
                return map(round_cents, self.prices)

            def checkout(self, gateway: Gateway):
                return gateway.charge(self.total())
    """,
    "shop/pay/__init__.py": "",
    "shop/pay/base.py": """
        class Gateway:
            def charge(self, amount):
                raise NotImplementedError

            def refund(self, amount):
                return self.charge(-amount)
    """,
    "shop/pay/card.py": """
        from ..money import round_cents
        from .base import Gateway


        class Card(Gateway):
            def charge(self, amount):
                return round_cents(amount)
    """,
    "app/main.py": """
        from shop import Cart
        from shop.pay.card import Card


        def main():
            Cart().checkout(Card())


        def report(anything):
            return anything.total()
    """,
    "tools/lonely.py": """
        def countdown(n):
            return n and countdown(n - 1)
    """,
    "tests/conftest.py": """
        from shop.money import discount


        def halved():
            return discount(10)
    """,
    "tests/test_money.py": """
        from shop.money import add_tax


        def test_tax():
            assert add_tax(100) == 120
    """,
    "tests/test_cart.py": """
        from shop import Cart


        class TestCart:
            def test_total(self):
                assert Cart().total() == 0
    """,
    "tests/test_any.py": """
        def test_any(unknown):
            assert unknown.total() == 0
    """,
}


class Asker:
    """Runs subcommands in this process, which is quicker than starting one."""

    def run(self, name, *arguments):
        command = INTEGRATION.resolve(INTEGRATION.commands[name])
        return CliRunner().invoke(command, arguments, obj=INTEGRATION, catch_exceptions=False)

    def __call__(self, *arguments, exit_code=0):
        result = self.run(*arguments, "--format", "json")
        assert result.exit_code == exit_code, result.output
        return json.loads(result.stdout)

    def text(self, *arguments):
        result = self.run(*arguments)
        assert result.exit_code == 0, result.output
        return result.stdout

    def process(self, *arguments):
        command = [sys.executable, "-m", "codex_graph_memory", *arguments]
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


@pytest.fixture
def ask(project, monkeypatch):
    monkeypatch.chdir(project.root)
    return Asker()


@pytest.fixture
def shop(project):
    project.build(SHOP)
    return project


@pytest.fixture
def git(project):
    def run(*arguments):
        subprocess.run(["git", *arguments], cwd=project.root, check=True, capture_output=True)

    run("init", "-b", "main")
    return run


@pytest.fixture
def committed_shop(shop, git):
    git("add", "--all")
    git("commit", "-m", "Open the shop")
    return shop


@pytest.fixture
def names():
    return lambda records: [record["qualifiedName"] for record in records]


@pytest.fixture
def sites():
    """Each record as its name and its lines of use."""
    return lambda records: [
        (record["qualifiedName"], [site["line"] for site in record["sites"]]) for record in records
    ]
