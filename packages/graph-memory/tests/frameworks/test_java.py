"""Spring and Lombok."""

SHOP = {
    "Order.java": """
        import lombok.*;
        @Data @Builder
        class Order { private Customer customer; private boolean paid; }
    """,
    "Customer.java": "class Customer { int discount() { return 1; } }",
    "Orders.java": """
        import org.springframework.data.jpa.repository.JpaRepository;
        interface Orders extends JpaRepository<Order, Long> {}
    """,
    "Prices.java": "interface Prices {}",
    "FlatPrices.java": """
        import org.springframework.stereotype.Service;
        @Service class FlatPrices implements Prices {
            @EventListener void reprice(Order event) {}
        }
    """,
    "Controller.java": """
        import org.springframework.web.bind.annotation.*;
        @RestController @RequestMapping(Controller.BASE)
        class Controller {
            static final String BASE = "/orders";
            @Autowired Orders orders;
            Controller(Prices prices) {}
            @GetMapping("/{id:[0-9]+}")
            int one(long id) { return orders.findById(id).get().getCustomer().discount(); }
            @RequestMapping(method = {RequestMethod.POST})
            void add() {
                Order.builder().paid(true).build().isPaid();
                events.publishEvent(new Order());
            }
        }
    """,
    "ControllerTest.java": """
        import org.springframework.test.web.servlet.MockMvc;
        class ControllerTest {
            void reads() { mvc.perform(get("/orders/{id}", 1)); }
            void adds() { String url = Controller.BASE + "?x=1"; rest.postForObject(url, null); }
        }
    """,
}


def test_lombok_writes_accessors_and_builders(project):
    project.build(SHOP)
    assert project.callees("Controller.one") == {
        "Order.java:Order.getCustomer",
        "Customer.java:Customer.discount",
    }
    called = {name.rpartition(".")[2] for name in project.callees("Controller.add")}
    assert called == {"builder", "paid", "build", "isPaid", "java:Order"}
    assert ("Order.getCustomer", "Order.customer") in project.links("lombok:accessor")
    assert project.rows("SELECT * FROM mismatches") == []


def test_spring(project):
    project.build(SHOP)
    assert project.routes() == {"GET /orders/{id} Controller.one", "POST /orders Controller.add"}
    assert project.links("spring:request") == {
        ("ControllerTest.reads", "Controller.one"),
        ("ControllerTest.adds", "Controller.add"),
    }
    assert project.links("spring:inject") == {("Controller.constructor", "FlatPrices")}
    assert project.links("spring:event") == {("Controller.add", "FlatPrices.reprice")}
    assert ("FlatPrices", "spring:bean") in project.entry_points()
