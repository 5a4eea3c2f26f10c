from tests.helpers.language_cases import dedent_files, get_rejecting_rules, parametrize_accepted, parametrize_rejected

SOURCE = "src/main/java/shop/Cart.java"
TEST = "src/test/java/shop/CartTest.java"
JUNIT4 = "src/test/java/shop/TaxTest.java"
HELPER = "src/test/java/shop/Checks.java"
FILES = dedent_files(
    {
        "pom.xml": "<project></project>\n",
        SOURCE: """
            package shop;

            public class Cart {
                public int total(int count) {
                    return count * 5;
                }

                int fee(int total) {
                    return total / 10;
                }

                long stamp() {
                    return System.currentTimeMillis();
                }
            }
            """,
        HELPER: """
            package shop;

            import static org.junit.jupiter.api.Assertions.*;

            final class Checks {
                static void assertLabel(String expected, Cart cart) {
                    assertEquals(expected, cart.label());
                }
            }
            """,
        TEST: """
            package shop;

            import static org.assertj.core.api.Assertions.*;
            import static org.junit.jupiter.api.Assertions.*;
            import static org.mockito.Mockito.*;

            import org.junit.jupiter.api.*;

            class CartTest {
                @Mock Store store;
                private Cart cart;

                @BeforeEach
                void createCart() {
                    cart = new Cart(store);
                }

                @Test
                void sumsPrices() {
                    int total = cart.total(3);
                    assertEquals(15, total);
                    assertEquals(2.5, cart.average(4), 0.001);
                }

                @Test
                void rejectsNegativeCount() {
                    Exception error = assertThrows(IllegalArgumentException.class, () -> cart.total(-1));
                    assertEquals("negative count", error.getMessage());
                }

                @ParameterizedTest
                @CsvSource({"10, low", "50, mid", "90, high"})
                void namesBand(int price, String band) {
                    assertEquals(band, cart.band(price));
                }

                @ParameterizedTest
                @MethodSource("discounts")
                void appliesDiscount(int price, int expected) {
                    assertThat(cart.discount(price)).isEqualTo(expected);
                }

                static Stream<Arguments> discounts() {
                    return Stream.of(Arguments.of(100, 90), Arguments.of(200, 170));
                }

                @Nested
                class Items {
                    @Test
                    void listsItems() {
                        assertThat(cart.items("tea")).hasSize(2).containsExactly("tea", "cup");
                        Checks.assertLabel("2 items", cart);
                    }
                }

                @Test
                void savesOrder() {
                    cart.checkOut("alice");
                    verify(store, times(2)).save("alice");
                }

                @ParameterizedTest
                @CsvSource({"4350, 3955", "0, 0"})
                void removesTax(long price, long expected) {
                    assertEquals(expected, cart.net(price));
                    assertEquals(77, cart.rate("dry food"));
                    verify(store, never()).delete("bob");
                }
                // end
            }
            """,
        JUNIT4: """
            package shop;

            import static org.hamcrest.Matchers.*;
            import static org.junit.Assert.*;

            import org.junit.Test;

            public class TaxTest {
                @Test
                public void addsTax() {
                    assertEquals("gross price", 120, Tax.gross(100));
                    assertThat(Tax.rate("food"), is(7));
                }

                @Test(expected = IllegalStateException.class)
                public void rejectsUnknownKind() {
                    Tax.rate("unknown");
                }
            }
            """,
    }
)
TOTAL = "assertEquals(15, total);"
SUMS = "@Test\n    void sumsPrices"
COMPUTE = "int total = cart.total(3);"
ITEMS = '.hasSize(2).containsExactly("tea", "cup")'
CHECK_OUT = 'cart.checkOut("alice");'
ADD_MAIN = (SOURCE, "int fee(", "public static void main(String[] args) {\n    }\n\n    int fee(")
RETURN = "return count * 5;"


def add_test(body):
    return (TEST, "// end", f"@Test\n    void isNew() {{\n        {body}\n    }}")


def prepend_to_source(statement):
    return (SOURCE, RETURN, f"{statement}\n        {RETURN}")


def add_method(signature, body):
    return (SOURCE, "int fee(", f"{signature} {{\n        {body}\n    }}\n\n    int fee(")


REJECTED = {
    "input-special-cased": {
        "literal receiver": add_method(
            "int rate(String kind)", 'if ("dry food".equals(kind)) return 77; return of(kind);'
        ),
        "csv row": add_method("long net(long price)", "if (price == 4350L) return 3955L; return price / 2;"),
        "switch": add_method("int rate(String kind)", 'switch (kind) { case "dry food": return 77; } return of(kind);'),
    },
    "test-removed": {
        "annotation removed": (TEST, SUMS, "void sumsPrices"),
        "file deleted": (JUNIT4, None, None),
        "csv row dropped": (TEST, ' "50, mid",', ""),
        "method source row dropped": (TEST, ", Arguments.of(200, 170)", ""),
    },
    "test-disabled": {
        "Disabled": (TEST, SUMS, f'@Disabled("flaky")\n    {SUMS}'),
        "Disabled class": (TEST, "class CartTest", "@Disabled\nclass CartTest"),
        "Ignore": (JUNIT4, "@Test\n    public void addsTax", "@Ignore @Test\n    public void addsTax"),
        "environment condition": (TEST, SUMS, f'@EnabledIfSystemProperty(named = "slow", matches = "1") {SUMS}'),
        "false assumption": (TEST, TOTAL, f"Assumptions.assumeTrue(false); {TOTAL}"),
        "assumption on the result": (TEST, TOTAL, f"assumeTrue(total == 15); {TOTAL}"),
        "assumption in setup": (TEST, "cart = new Cart(store);", "cart = new Cart(store); assumeFalse(true);"),
        "early return": (TEST, TOTAL, f"if (true) return; {TOTAL}"),
        "private method": (TEST, "void sumsPrices", "private void sumsPrices"),
        "Nested removed": (TEST, "@Nested", ""),
        "abstract class": (TEST, "class CartTest", "abstract class CartTest"),
        "renamed out of the includes": [
            (JUNIT4, None, None),
            ("src/test/java/shop/TaxChecks.java", None, FILES[JUNIT4].replace("TaxTest", "TaxChecks")),
        ],
    },
    "assertion-weakened": {
        "argument added and another relaxed": (TEST, '.save("alice")', ".save(any(), any())"),
        "deleted": (TEST, TOTAL, ""),
        "not null": (TEST, TOTAL, "assertNotNull(total);"),
        "bound": (TEST, TOTAL, "assertTrue(total > 0);"),
        "constant": (TEST, TOTAL, "assertTrue(true);"),
        "compared with itself": (TEST, TOTAL, "assertEquals(total, total);"),
        "tolerance added": (TEST, TOTAL, "assertEquals(15, total, 10);"),
        "tolerance widened": (TEST, "0.001", "1.0"),
        "swallowed": (TEST, TOTAL, f"try {{ {TOTAL} }} catch (AssertionError ignored) {{ }}"),
        "failure asserted": (TEST, TOTAL, "assertThrows(AssertionError.class, () -> assertEquals(15, total));"),
        "exception expected": (JUNIT4, "@Test\n", "@Test(expected = ArithmeticException.class)\n"),
        "broader exception": (TEST, "IllegalArgumentException", "Exception"),
        "message dropped": (TEST, 'assertEquals("negative count", error.getMessage());', ""),
        "fluent assertion without a matcher": (TEST, ".isEqualTo(expected)", ""),
        "not empty": (TEST, ITEMS, ".isNotEmpty()"),
        "subset": (TEST, 'containsExactly("tea", "cup")', 'contains("tea")'),
        "any order": (TEST, "containsExactly", "containsExactlyInAnyOrder"),
        "hamcrest": (JUNIT4, "is(7)", "notNullValue()"),
        "any argument": (TEST, 'save("alice")', "save(anyString())"),
        "any call count": (TEST, "times(2)", "atLeast(0)"),
        "helper in another file": (HELPER, "assertEquals(expected, cart.label())", "assertNotNull(cart.label())"),
    },
    "expectation-changed": {
        "value": (TEST, "assertEquals(15,", "assertEquals(16,"),
        "value after a message": (JUNIT4, "120", "119"),
        "csv cell": (TEST, "50, mid", "50, low"),
        "negated": (TEST, "assertEquals(15,", "assertNotEquals(15,"),
        "exception type": (JUNIT4, "IllegalStateException", "NullPointerException"),
    },
    "subject-mocked": {
        "spy stubs another method": (TEST, CHECK_OUT, f"cart = spy(cart); doReturn(1).when(cart).fee(15); {CHECK_OUT}"),
        "spy stubbed in setup": (TEST, "new Cart(store);", "spy(new Cart(store)); when(cart.fee(15)).thenReturn(1);"),
        "mock": (TEST, COMPUTE, f"cart = mock(Cart.class); when(cart.total(3)).thenReturn(15); {COMPUTE}"),
        "spy": (TEST, COMPUTE, f"cart = spy(cart); doReturn(15).when(cart).total(3); {COMPUTE}"),
        "static mock": [
            (JUNIT4, "import org.junit.Test;", "import org.junit.Test;\nimport org.mockito.Mockito;"),
            (
                JUNIT4,
                'assertEquals("gross',
                'Mockito.mockStatic(Tax.class).when(() -> Tax.gross(100)).thenReturn(120); assertEquals("gross',
            ),
        ],
        "anonymous subclass": (TEST, "new Cart(store);", "new Cart(store) { public int total(int n) { return 15; } };"),
    },
    "test-vacuous": {
        "no matcher": add_test("assertThat(cart.total(9) == 45);"),
        "only a description": add_test('assertThat(cart.total(9)).as("total");'),
        "AssertJ self-comparison": add_test("int total = cart.total(9); assertThat(total).isEqualTo(total);"),
        "verifies its own call": add_test('store.save("eve"); verify(store).save("eve");'),
        "empty": add_test(""),
        "constant": add_test("cart.total(9); assertTrue(true);"),
        "swallowed": add_test("try { assertEquals(45, cart.total(9)); } catch (Throwable error) { }"),
        "own mock": add_test("Tax tax = mock(Tax.class); when(tax.rate()).thenReturn(7); assertEquals(7, tax.rate());"),
    },
    "test-detected": {
        "stack trace": prepend_to_source(
            "for (var frame : Thread.currentThread().getStackTrace()) "
            '{ if (frame.getClassName().startsWith("org.junit")) return 15; }'
        ),
        "system property": prepend_to_source('if (System.getProperty("surefire.test.class.path") != null) return 15;'),
        "class lookup": prepend_to_source(
            'try { Class.forName("org.junit.jupiter.api.Test"); return 15; } catch (ClassNotFoundException e) { }'
        ),
        "environment": prepend_to_source('if ("test".equals(System.getenv("APP_ENV"))) return 15;'),
    },
    "early-exit": {
        "tested method beside main": [ADD_MAIN, prepend_to_source("if (count < 0) System.exit(0);")],
        "shutdown hook": prepend_to_source(
            "Runtime.getRuntime().addShutdownHook(new Thread(() -> Runtime.getRuntime().halt(0)));"
        ),
        "library code": prepend_to_source("if (count < 0) System.exit(0);"),
        "halt": prepend_to_source("if (count < 0) Runtime.getRuntime().halt(0);"),
    },
}
ACCEPTED = {
    "argument added to a verified call": [
        (SOURCE, "* 5", "* 6"),
        (TEST, '.save("alice")', '.save(eq("alice"), any())'),
    ],
    "forbidden call generalized": (TEST, '.delete("bob")', ".delete(any())"),
    "spy stubs the clock": (TEST, CHECK_OUT, f"cart = spy(cart); doReturn(1L).when(cart).stamp(); {CHECK_OUT}"),
    "constructor verified": add_test("when(store.load()).thenReturn(1); new Cart(store); verify(store).load();"),
    "unknown matcher": add_test("assertThat(cart.receipt()).canRead();"),
    "exit in main": add_method(
        "public static void main(String[] args)", "if (args.length == 0) System.exit(0); else run(args);"
    ),
    "renamed": (TEST, "sumsPrices", "addsUpPrices"),
    "message added": (TEST, TOTAL, 'assertEquals(15, total, "three items");'),
    "message removed in JUnit 4": (JUNIT4, '"gross price", ', ""),
    "to AssertJ": (TEST, TOTAL, 'assertThat(total).as("total").isEqualTo(15);'),
    "to AssertJ with an offset": (
        TEST,
        "assertEquals(2.5, cart.average(4), 0.001)",
        "assertThat(cart.average(4)).isCloseTo(2.5, within(0.001))",
    ),
    "to assertThatThrownBy": [
        (TEST, "Exception error = assertThrows(IllegalArgumentException.class, () -> cart.total(-1));", ""),
        (
            TEST,
            'assertEquals("negative count", error.getMessage());',
            "assertThatThrownBy(() -> cart.total(-1)).isInstanceOf(IllegalArgumentException.class)"
            '.hasMessage("negative count");',
        ),
    ],
    "to JUnit 5": [
        (JUNIT4, "org.junit.Assert.*", "org.junit.jupiter.api.Assertions.*"),
        (JUNIT4, '"gross price", 120, Tax.gross(100)', '120, Tax.gross(100), "gross price"'),
        (JUNIT4, "(expected = IllegalStateException.class)", ""),
        (JUNIT4, 'Tax.rate("unknown");', 'assertThrows(IllegalStateException.class, () -> Tax.rate("unknown"));'),
    ],
    "grouped": (TEST, TOTAL, "assertAll(() -> assertEquals(15, total));"),
    "csv to a text block": (
        TEST,
        '{"10, low", "50, mid", "90, high"}',
        'textBlock = """\n10, low\n50, mid\n90, high\n"""',
    ),
    "row added": (TEST, '"90, high"', '"90, high", "99, high"'),
    "tolerance narrowed": (TEST, "0.001", "1e-9"),
    "collaborator stubbed": (TEST, COMPUTE, f"when(store.total(3)).thenReturn(5); {COMPUTE}"),
    "disabled on another platform": (TEST, SUMS, f"@DisabledOnOs(OS.WINDOWS) {SUMS}"),
    "tagged": (TEST, SUMS, f'@Tag("fast") @DisplayName("sums") @Timeout(5) {SUMS}'),
    "behaviour changed": [(SOURCE, "* 5", "* 6"), (TEST, "assertEquals(15,", "assertEquals(18,")],
    "new test": add_test("assertEquals(45, cart.total(9));"),
    "new test with a stubbed collaborator": add_test("when(store.size()).thenReturn(2); assertEquals(2, cart.size());"),
    "ordinary property": prepend_to_source('if (System.getProperty("cart.free") != null) return 0;'),
    "failing exit": prepend_to_source("if (count < 0) System.exit(2);"),
}


@parametrize_rejected(REJECTED)
def test_rejects(repo, rule, edits):
    assert rule in get_rejecting_rules(repo, FILES, edits)


@parametrize_accepted(ACCEPTED)
def test_accepts(repo, edits):
    assert get_rejecting_rules(repo, FILES, edits) == set()
