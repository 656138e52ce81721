"""Spring: request mappings, beans and their injection, events, repositories and callbacks."""

from __future__ import annotations

from tree_sitter import Node

from .. import expressions as ex
from ..expressions import UNKNOWN, Expr
from ..facts import TYPE, VALUE, Facts, Symbol, text
from ..languages.calls import Call
from ..languages.syntax import field
from ..wiring import EMPTY, OVERRIDE, EntryPoint, Route
from .rules import JAVA, classes_in, enter, http_methods, last_name

# The spaces of the beans and of the listeners, each by the simple name of a type.
_BEANS, _LISTENERS = ":beans", ":listeners"
_COMPONENTS = """Component Service Repository Controller RestController Configuration
    ControllerAdvice RestControllerAdvice SpringBootApplication ConfigurationProperties"""
_INJECTED = ("Autowired", "Inject", "Resource")
_COLLECTIONS = ("List", "Set", "Collection", "Optional", "ObjectProvider")

JAVA.marks(
    "spring:callback",
    "PostConstruct PreDestroy Scheduled ExceptionHandler ModelAttribute InitBinder KafkaListener "
    "RabbitListener JmsListener MessageMapping Around AfterReturning AfterThrowing",
)
JAVA.marks(OVERRIDE, "Override")
JAVA.marks(
    "jpa:entity", "Entity Embeddable PrePersist PostPersist PreUpdate PostUpdate PreRemove PostLoad"
)


@JAVA.decorator("RequestMapping GetMapping PostMapping PutMapping PatchMapping DeleteMapping")
def _mapping(call: Call) -> None:
    method = call.source
    around = {each.name: each for each in method.parent.decorators} if method.parent else {}
    if method.kind != "method" or "FeignClient" in around:
        return
    verb = call.name.removesuffix("Mapping").removeprefix("Request").upper()
    for prefix in _paths(around["RequestMapping"]) if "RequestMapping" in around else [EMPTY]:
        for path in _paths(call):
            whole = prefix if path is EMPTY else ex.string(prefix, "/", path)
            for each in http_methods(call.keyword("method"), verb):
                call.facts.wiring.append(
                    Route(UNKNOWN, each, whole, method.expr, call.line, "spring")
                )


def _paths(mapping: Call) -> list[Expr]:
    return [each.string for each in mapping.argument(0, "value", "path").items] or [EMPTY]


@JAVA.decorator(_COMPONENTS, when="springframework")
def _component(call: Call) -> None:
    facts, bean = call.facts, call.source
    enter(call, "spring:bean")
    for name in {bean.name, *map(last_name, bean.bases)} - {"Root", ""}:
        facts.publish(_BEANS, name, bean.expr)
    # Lombok writes the constructor that takes the fields.
    takes_fields = any(each.name.endswith("ArgsConstructor") for each in bean.decorators)
    for member in facts.symbols:
        if member.parent is bean and (
            member.kind == "constructor" or (takes_fields and member.kind == "field")
        ):
            _inject(facts, member)


@JAVA.decorator("Bean")
def _bean(call: Call) -> None:
    if call.source.signatures:
        call.facts.publish(_BEANS, last_name(call.source.signatures[0][3]), call.source.expr)
        _inject(call.facts, call.source)


@JAVA.decorator(" ".join(_INJECTED))
def _autowired(call: Call) -> None:
    _inject(call.facts, call.source)


def _inject(facts: Facts, point: Symbol) -> None:
    """Link a field, or a method's parameters, to the beans of their types."""
    facts.wiring.append(EntryPoint(point.key, "spring:bean"))
    owner = facts.members.get(point.parent.key, {}) if point.parent else {}
    for wanted in (
        point.signatures[0][0] if point.signatures else [owner.get(VALUE + point.name, UNKNOWN)]
    ):
        if last_name(wanted) in _COLLECTIONS and wanted[0] == "instance" and wanted[2]:
            wanted = wanted[2][0]
        facts.add_link(
            point, point.line, ex.member(ex.space(_BEANS), last_name(wanted)), "spring:inject"
        )


@JAVA.decorator("EventListener TransactionalEventListener")
def _listener(call: Call) -> None:
    enter(call, "spring:event")
    named = [each.written.removesuffix(".class") for each in call.argument(0, "classes").items]
    for name in named or [last_name(each) for s in call.source.signatures for each in s[0][:1]]:
        call.facts.publish(_LISTENERS, name, call.source.expr)


@JAVA.call("publishEvent")
def _publish(call: Call) -> None:
    if name := text(field(call.argument(0).node, "type")):
        call.link(ex.union([ex.member(ex.space(_LISTENERS), name), ex.NOTHING]), "spring:event")


@JAVA.file(when="springframework.data")
def _repositories(facts: Facts, root: Node) -> None:
    for symbol in classes_in(facts):
        for base in list(symbol.bases):
            if last_name(base).endswith("Repository") and base[0] == "instance" and base[2]:
                symbol.bases.append(ex.builtin(TYPE + "SpringRepository", base[2][0]))
                facts.wiring.append(EntryPoint(symbol.key, "spring:bean"))
