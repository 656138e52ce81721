"""What counts as a review, what in it is grounded, and what a server tells of its context."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codex_advisor.findings import Review, shared_findings
from codex_advisor.grounding import mark_unverified, unverified_in
from codex_advisor.prompt import _RULES
from codex_advisor.reviewer import context

PROMPT = """\
@@@ user
Fix the total.
@@@ tool call call_1: exec_command
cmd: sed -n '10,12p' shop/cart.py
@@@ tool result call_1
class Cart:
    def total(self):
        return sum(item.price   for item in self.items)
@@@ tool call call_2: exec_command
cmd: pytest
@@@ tool result call_2
tests/test_cart.py:77: AssertionError: expected 'free shipping'
@@@ earlier advice
1. Look at ghost.py.
@@@ evidence: uncommitted changes
diff --git a/tax.py b/tax.py
@@ -40,2 +40,90 @@
 def tax(price):
+    return (price
+        * RATE)
[cut for length: 87 more lines of tax.py are omitted]
@@@ request
Mode: plan.
"""


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("Verdict: plan", "plan"),
        ("**Verdict:** `STOP`. It drops data.", "stop"),
        ("## Verdict\n\nCorrection needed\n1. x", "correction"),
        ("I read it all.\r\nVerdict: plan (go on)\r\n", "plan"),
        ("<think>Verdict: stop?</think>Verdict: plan", "plan"),
        ("Verdict: correction\n1. The log says:\nVerdict: plan", "correction"),
        ("Looks good to me.", None),
        ("Verdict: approve", None),
        ("Verdict: plan is flawed", None),
        ("Verdict: plan | correction | stop", None),
        ("Either\nVerdict: plan\nor\nVerdict: stop", None),
        ("<think>Verdict: plan", None),
        (_RULES[_RULES.index("Verdict") :], None),
    ],
)
def test_an_answer_needs_one_verdict(answer, verdict):
    review = Review.parse(answer)
    assert (review and review.verdict) == verdict
    assert review is None or review.text.splitlines()[0] == f"Verdict: {verdict}"


@pytest.mark.parametrize(
    ("finding", "missing"),
    [
        ("`Cart.total()` in cart.py:11 ignores the quantity.", []),
        ("Line 12 of `shop/cart.py` has `sum(item.price for item ... self.items)`.", []),
        ('tests/test_cart.py:77 fails with "Expected “free shipping”".', []),
        ("tax.py:42 has `return (price * RATE)`, and it's the user's call.", []),
        ("Use `Decimal` or `Fraction`, and create tests/test_tax.py, as in Node.js.", []),
        ("Replace `item.price` with `item.price * item.quantity`.", []),
        ("Add a check to shop/billing.py.", ["shop/billing.py"]),
        ("See art.py and `ghost.py:3`.", ["art.py", "ghost.py"]),
        ("cart.py:400 is wrong, and tax.py (line 99).", ["cart.py:400", "tax.py:99"]),
        ("On line 3 of cart.py it is wrong.", ["cart.py:3"]),
        (
            'It fails with "connection refused" in `charge()`.',
            ["`connection refused`", "`charge()`"],
        ),
    ],
)
def test_what_the_reviewer_was_not_sent_is_marked(finding, missing):
    marked = mark_unverified(f"1. {finding}\n```\nnew_code('in other.py')\n```", PROMPT)
    assert unverified_in(marked.splitlines()[0]) == missing
    assert marked.count("[unverified") == bool(missing)


@given(st.lists(st.sampled_from([*"`\"'\n :1(", "a.py", "line ", "Verdict", "plan", "1. ", "é"])))
def test_marking_only_adds_to_any_answer(pieces):
    answer = "".join(pieces)
    Review.parse(answer)
    marked = mark_unverified(answer, PROMPT).split("\n")
    assert all(map(str.startswith, marked, answer.split("\n")))
    assert len(marked) == answer.count("\n") + 1


def test_reviewers_agree_on_a_point_and_not_on_a_file():
    answers = {
        "a": "1. cart.py leaks the connection.\n2. total() in cart.py ignores the quantity.",
        "b": "1. The quantity is ignored by `total`.\n2. cart.py has no tests.",
    }
    reviews = {name: Review("correction", text) for name, text in answers.items()}
    [group] = shared_findings(reviews)
    assert {name: number for name, (number, _) in group.items()} == {"a": 2, "b": 1}


@pytest.mark.parametrize(
    ("error", "sizes"),
    [
        ("request (5609 tokens) exceeds the available context size (2048 tokens)", (2048, 5609)),
        ('exceed_context_size_error","n_prompt_tokens":5609,"n_ctx":2048}', (2048, 5609)),
        ("maximum context length is 8192 tokens. However, you requested 9000", (8192, 9000)),
        ("prompt is too long: 210,000 tokens > 200,000 maximum", (200_000, 210_000)),
        ("the model is loaded with context length of only 4096 tokens", (4096, 0)),
        ("Your input exceeds the context window of this model.", (0, 0)),
        ("Rate limit reached: 30000 tokens per min, requested 40000", None),
    ],
)
def test_an_overflow_gives_its_sizes(error, sizes):
    overflow = context.Overflow.from_error("m", error)
    assert (overflow and (overflow.context, overflow.prompt)) == sizes


def test_only_a_count_that_no_tokenizer_gives_is_a_cut():
    words = "some ordinary words, " * 1000
    assert [context.was_cut(words, n) for n in (0, 1024, 3000, 9000)] == [False, True, False, False]
    assert not context.was_cut(" " * 50_000 + "=" * 50_000, 1500)
    assert context.was_cut("请检查这个修改" * 3000, 2048)
