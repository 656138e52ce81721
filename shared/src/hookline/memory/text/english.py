"""What the engine knows about English."""

from __future__ import annotations

# A young store cannot tell `jemalloc` from `address`: each is in one record. This list can.
_TEXT = """
able above accept access account across act action active activity actual address adjust admin
advance agent ago agree alert align allow almost alone along alphabetical amount analysis android
animation answer api appear append application apply approach approve area argument around array
arrive article asset assign assume async attach attempt attribute author automatic available
avatar average avoid await away background badge balance banner bar base basic batch become begin
behavior behaviour behind below benefit binary bind black blank block blue board body bold book
boolean border bottom bound box branch break bring browser buffer build builder bump bundle
business button buy byte cache calculate calendar callback cancel card care cargo carry case catch
category cause cell center centre certain chain chance channel chapter character chart chat child
choice choose chunk city clean clear cli click client clock clone close cloud collect collection
color colour column combine come command comment commit common company compare compile complete
complex component compute condition config configure confirm connect connection consider console
const constant constructor contact contain container content context control controller convert
copy core cost count counter country course cover crash crate css csv cursor custom customer cut
cycle daily dark dashboard database date deal debug decision declare deep default define
definition delay deliver demo depend dependency describe description design detail detect dev
develop developer device diagram dialog dict dictionary diff difference different direct directory
disable display doc docstring document documentation double down download draft draw drive driver
drop duplicate duration dynamic early easy editor effect either element email empty enable end
endpoint engine enough ensure enter entire entity entry enum environment equal escape even event
ever every exact except exception execute exist exit expand expect expose export express extend
extension external extra extract face fact factory fall false family fast fetch field figure fill
filter final finish fit fixture flag flat float flow focus follow font footer force forget form
format forward frame framework free fresh friend front full future game general generate generic
git global goal graph green grid group grow guard guide half hand handle handler hard hash head
header health heavy height hello helper hide high highlight history hit hold home hook horizontal
host hour html http human icon id ignore image implementation import important improve include
increase indent index info information init initial inline inner input insert inside install
instance int integer interface internal interval invalid io ios item iterate java javascript job
join js json jump key label land language large late launch layer layout lead learn least leave
left length less letter level lib library life light limit link lint listen listener live load
local location lock log logic login logo loop low lower machine mail main major manage manager
manual map margin mark markdown master match matter maximum md measure media medium meet member
memory menu merge message meta middle middleware mind minimum minor minute miss mobile mock modal
mode model modern modify moment monitor month multiple native navigate navigation near nest network
nice node normal note nothing notice notification null number object offer office online open
operation operator option optional order origin original outer output outside override overview
owner pack package pad page pair panel paragraph parallel param parameter parent parse parser part
partial party pass past paste patch path pattern pause pay per percent perform performance period
person phone photo pick picture piece pin place placeholder plain plan platform play player please
plot plugin plus point pointer policy pop popup port position possible post power prefer prefix
prepare present press pretty prevent preview previous price primary print private probably process
produce product production profile program progress promise prompt prop proper property protect
provide provider public publish pull push py python query question queue quick quite quote raise
random range rate rather raw reach reader readme ready real reason receive recent record red reduce
ref refactor reference refresh regex region register regular reject relate release reload remain
remote render repeat reply report request require reset resize resolve resource respond response
rest restart restore result resume return reuse reverse review role room root round route router
row rs rule runner runtime safe sale sample save scale scan schedule schema scope score screen
script scroll search second section select send sense sentence separate sequence serve server
service session setting setup several shape share sheet shell shift ship shop short side sidebar
sign signal similar simple simplify since single site size skip sleep slice slow small snippet
social soft solution solve soon sort sound source space spec special specific speed spell spend
spinner split sql src stack stage stand standard state statement static status stay step stop
storage store story stream strict string strip strong struct structure stub style subject submit
success suggest suite sum summary support swap switch symbol sync syntax system tab table tag talk
target task team template temporary term terminal text theme third thread three throw ticket timer
title toggle together toml tomorrow tool tooltip top topic total touch trace track traffic trait
transform translate tree trigger trim true ts tsx tuple txt typescript typo ui understand undo
unique unit unknown unless unused upgrade upload upper url usage useful usual util utility valid
validate validation value var variable variant verbose verify version vertical video view visible
visit wait walk warn warning watch web website weekly weight welcome well white whole wide widget
width window within word worker workflow world wrap wrapper writer xml yaml year yml zero zone
"""
COMMON_WORDS = frozenset(_TEXT.split())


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

# The steps of any project's daily work. An order to take them says nothing about what is in it.
ROUTINE_WORDS = frozenset(
    _words(
        """
        amend branch changelog ci comment commit committed committing conflict diff draft feedback
        fmt git github issue lint linter main master merge merging origin parent plan pr push rebase
        rebasing remote rerun revert review squash stash subagent test undo upstream
        """
    )
)
# These are routine as the verb of an order. As nouns they may be a project's subject.
ROUTINE_VERBS = frozenset(
    _words(
        """
        address apply approve build checkout close deploy execute fetch finish force format
        investigate link note open pull reply reset resolve respond restart resume retry rollback
        ship stage stop summarise summarize sync tackle verify wait
        """
    )
)

# How people agree, hesitate and carry on.
CONVERSATIONAL_WORDS = frozenset(
    _words(
        """
        actually agree agreed ah alright also and anyway awesome but cheers cool exactly excellent
        fair great haha hello hey hi hm hmm hmmm lets lgtm nah nice no nope oh ok okay oops perfect
        argh btw crap damn eh ehh erm gah guess huh lol mean ooh ugh uh umm wow
        pls plz sense so sorry sounds sure then thx um wait well y ya yea yeah yep yes yup
        """
    )
)

QUESTION_WORDS = ("how", "what", "which", "where", "when", "who", "why")

# Words that point at something earlier in the thread.
BACK_REFERENCES = frozenset(
    _words(
        """
        above again also another both else here instead it more other others same still that them
        these they this those too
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


# How a user turns down the last answer, and how the model takes one back.
_REJECTIONS = (
    *("still fail", "still broken", "still not", "still happen", "still flaky", "still get"),
    *("still see", "still crash", "still does", "still the same", "still wrong", "still there"),
    *("still slow", "still red", "still hang", "still error", "still throw", "still time"),
    *("didn't work", "did not work", "doesn't work", "does not work", "not working", "no luck"),
    *("didn't help", "did not help", "didn't fix", "did not fix", "doesn't fix", "not fixed"),
    *("revert", "undo th", "undo it", "undo your", "roll back", "roll it back", "roll that back"),
    *("back it out", "put it back", "change it back", "take it out", "scratch that", "same error"),
    *("that's wrong", "that is wrong", "that's not", "that is not", "that broke", "it broke"),
    *("you broke", "made it worse", "you're wrong", "you are wrong", "fails again", "wrong fix"),
    *("failing again", "failed again", "no change", "no difference", "same problem"),
)
_ADMISSIONS = (
    *("real cause", "actual cause", "real problem", "actual problem", "real issue", "i was wrong"),
    *("my mistake", "i reverted", "i've reverted", "i have reverted", "was a red herring"),
    *("i was mistaken", "my earlier", "i misread", "i misunderstood", "was incorrect"),
)


# How a prompt points at earlier work.
_PAST = (
    *("we did", "we made", "we had", "we used", "we added", "we changed", "we decided", "did we"),
    *("we agreed", "we discussed", "we removed", "we fixed", "we chose", "we talked", "have we"),
    *("didn't we", "haven't we", "why do we", "i thought we", "last time", "last week", "recently"),
    *("earlier", "previously", " ago", "yesterday", "remember", "remind me", "the other day"),
)


def refers_to_past(prompt: str) -> bool:
    lowered = prompt.lower().replace("’", "'")
    return any(phrase in lowered for phrase in _PAST)


def rejects(prompt: str) -> bool:
    opening = prompt[:200].lower().replace("’", "'")
    refusals = ("no,", "no.", "nope", "wrong", "undo")
    return opening.startswith(refusals) or any(phrase in opening for phrase in _REJECTIONS)


def admits_error(answer: str) -> bool:
    opening = answer[:400].lower().replace("’", "'")
    return opening.startswith("reverted") or any(phrase in opening for phrase in _ADMISSIONS)


def announces_change(text: str) -> bool:
    lowered = text.lower()
    return any(phrase in lowered for phrase in _CHANGES)
