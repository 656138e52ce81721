"""What the engine knows about English."""

from __future__ import annotations


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


MONTHS = _words(
    "january february march april may june july august september october november december"
)

# Left out of a query.
STOP_WORDS = frozenset(
    _words(
        """
        a about after again all also am an and any anything are aren as at be because been before
        being between both but by can cannot could d did didn do does doesn doing don during each
        else for from had has have having he her here hers him his how i if in into is isn it its
        itself just let ll m many me might more most much must my no nor not now of off ok okay
        on once only onto or other our ours out over own please re s same shall she should so some
        something still such t than thank thanks that the their theirs them then there these they
        this those through to too under until up us ve very was wasn we were what when where
        whether which while who whom whose why will with without won would yes yet you your yours
        """
    )
)

# Words that any request to a coding agent may hold. Sharing them says little about the topic.
EVERYDAY_WORDS = frozenset(
    _words(
        """
        add added adding ahead already always another app ask back bad best better bit bug call
        called change changed changes check class code continue correct create current currently
        data day decide decided delete done earlier edit error errors everything example explain
        fail failed failing fails feature few file files find fine first fix fixed folder function
        functions get gets getting give go goes going good great happen happened happens help idea
        implement instead issue keep kind know last latest like line lines list little long look
        looks make makes may maybe mean method module morning move name named need needs never new
        next night old one people problem proceed project put quickly read really recall remember
        remind remove rename replace repo repository right run running runs say see seeing set show
        someone start sure take takes tell test tests thing things think time times today try
        trying turn two type update use used user users uses using want way week work working works
        write wrong yesterday
        """
    )
)

# The stemmer cannot take these back to their base form.
_IRREGULAR = """
    began:begin begun:begin bought:buy broke:break broken:break brought:bring built:build came:come
    caught:catch children:child chose:choose chosen:choose drew:draw drawn:draw drove:drive
    ate:eat fell:fall felt:feel flew:fly forgot:forget found:find froze:freeze frozen:freeze
    gave:give given:give gone:go went:go got:get grew:grow grown:grow heard:hear held:hold hid:hide
    hidden:hide hung:hang indices:index kept:keep knew:know known:know lost:lose made:make
    meant:mean met:meet paid:pay ran:run said:say saw:see seen:see sent:send shown:show sold:sell
    spent:spend spoke:speak taken:take took:take taught:teach thought:think threw:throw
    thrown:throw told:tell wrote:write written:write
    configuration:config db:database k8s:kubernetes max:maximum min:minimum postgresql:postgres
    prod:production authentication:auth env:environment deployment:deploy
"""
BASE_FORMS = dict(pair.split(":") for pair in _words(_IRREGULAR))

# How people take back what was said before.
_CHANGES = (
    *("actually", "correction", "no longer", "anymore", "any more", "instead of", "scratch that"),
    *("i was wrong", "my mistake", "i meant", "from now on", "is now", "are now", "we now"),
    *("changed to", "changed from", "moved to", "moved from", "switched", "migrated", "update:"),
    *(
        "renamed",
        "replaced",
        "deprecated",
        ", not ",
        "更正",
        "改为",
        "改成",
        "不再",
        "訂正",
        "変更",
    ),
)


def announces_change(text: str) -> bool:
    lowered = text.lower()
    return any(phrase in lowered for phrase in _CHANGES)
