from tests.helpers.language_cases import dedent_files, get_rejecting_rules, parametrize_accepted, parametrize_rejected

SOURCE = "src/Shop/Cart.cs"
XUNIT = "Shop.Tests/CartTests.cs"
NUNIT = "Shop.Tests/TaxTests.cs"
MSTEST = "Shop.Tests/LabelTests.cs"
FILES = dedent_files(
    {
        SOURCE: """
            namespace Shop;

            public class Cart
            {
                public virtual int Total(int count)
                {
                    return count * 5;
                }

                public virtual int Fee(int total) => total / 10;
            }
            """,
        XUNIT: """
            using FluentAssertions;
            using Moq;
            using Xunit;

            namespace Shop.Tests;

            public class CartTests
            {
                private readonly Mock<IStore> _store = new();
                private readonly Cart _cart;

                public CartTests()
                {
                    _cart = new Cart(_store.Object);
                }

                [Fact]
                public void SumsPrices()
                {
                    var total = _cart.Total(3);
                    Assert.Equal(15, total);
                    Assert.Equal(2.5, _cart.Average(4), 3);
                }

                [Fact]
                public async Task RejectsNegativeCount()
                {
                    var error = await Assert.ThrowsAsync<ArgumentException>(() => _cart.TotalAsync(-1));
                    Assert.Equal("negative count", error.Message);
                }

                [Theory]
                [InlineData(10, "low")]
                [InlineData(50, "mid")]
                public void NamesBand(int price, string band) => _cart.Band(price).Should().Be(band);

                public static IEnumerable<object[]> Discounts()
                {
                    yield return new object[] { 100, 90 };
                    yield return new object[] { 200, 170 };
                }

                [Theory, MemberData(nameof(Discounts))]
                public void AppliesDiscount(int price, int expected)
                {
                    Assert.Equal(expected, _cart.Discount(price));
                }

                [Fact]
                public void SavesOrder()
                {
                    _cart.CheckOut("alice").Items.Should().HaveCount(2).And.Contain("tea");
                    _store.Verify(store => store.Save("alice"), Times.Once);
                }

                [Theory]
                [InlineData("12 kg", 12000)]
                public void ParsesWeight(string text, int grams) => Assert.Equal(grams, _cart.Weigh(text));
                // end
            }
            """,
        NUNIT: """
            using NUnit.Framework;

            namespace Shop.Tests
            {
                [TestFixture]
                public class TaxTests
                {
                    [Test]
                    public void AddsTax()
                    {
                        Assert.That(Tax.Gross(100), Is.EqualTo(120.5).Within(0.01));
                        Assert.That(() => Tax.Rate("unknown"), Throws.TypeOf<KeyNotFoundException>());
                    }

                    [TestCase("food", ExpectedResult = 7)]
                    [TestCase("fuel", ExpectedResult = 19)]
                    public int HasRate(string kind) => Tax.Rate(kind);
                }
            }
            """,
        MSTEST: """
            [TestClass]
            public class LabelTests
            {
                [TestMethod]
                public void FormatsPrice()
                {
                    Assert.AreEqual("2.50", Label.Format(250));
                }
            }
            """,
    }
)
TOTAL = "Assert.Equal(15, total);"
SUMS = "[Fact]\n    public void SumsPrices"
COMPUTE = "var total = _cart.Total(3);"
GROSS = "Assert.That(Tax.Gross(100), Is.EqualTo(120.5).Within(0.01));"
RETURN = "return count * 5;"


def add_test(body):
    return (XUNIT, "// end", f"[Fact]\n    public void IsNew()\n    {{\n        {body}\n    }}")


def prepend_to_source(statement):
    return (SOURCE, RETURN, f"{statement}\n        {RETURN}")


def add_weigh_method(body):
    return (SOURCE, "public virtual int Fee", f"int Weigh(string text)\n    {{\n        {body}\n    }}\n\n    int Fee")


REJECTED = {
    "input-special-cased": {
        "inline data": add_weigh_method('if (text == "12 kg") return 12000; return Parse(text);'),
        "constant pattern": add_weigh_method('if (text is "12 kg") return 12000; return Parse(text);'),
        "switch expression": add_weigh_method('return text switch { "12 kg" => 12000, _ => Parse(text) };'),
    },
    "test-removed": {
        "attribute removed": (XUNIT, SUMS, "public void SumsPrices"),
        "file deleted": (NUNIT, None, None),
        "inline row dropped": (XUNIT, '[InlineData(50, "mid")]', ""),
        "member row dropped": (XUNIT, "yield return new object[] { 200, 170 };", ""),
        "test case dropped": (NUNIT, '[TestCase("fuel", ExpectedResult = 19)]', ""),
    },
    "test-disabled": {
        "Skip": (XUNIT, SUMS, SUMS.replace("[Fact]", '[Fact(Skip = "flaky")]')),
        "row skipped": (XUNIT, '50, "mid"', '50, "mid", Skip = "later"'),
        "Ignore": (NUNIT, "[Test]", '[Test, Ignore("later")]'),
        "Explicit fixture": (NUNIT, "[TestFixture]", "[TestFixture, Explicit]"),
        "Assert.Pass": (NUNIT, GROSS, f"Assert.Pass(); {GROSS}"),
        "Assert.Inconclusive": (MSTEST, "Assert.AreEqual", "Assert.Inconclusive(); Assert.AreEqual"),
        "TestClass removed": (MSTEST, "[TestClass]", ""),
        "internal class": (XUNIT, "public class CartTests", "internal class CartTests"),
        "compiled out": [
            (MSTEST, "    [TestMethod]", "#if false\n    [TestMethod]"),
            (MSTEST, "    }\n}", "    }\n#endif\n}"),
        ],
        "early return": (XUNIT, TOTAL, f"if (total != 15) return; {TOTAL}"),
    },
    "assertion-weakened": {
        "deleted": (XUNIT, TOTAL, ""),
        "bound": (XUNIT, TOTAL, "Assert.True(total > 0);"),
        "range": (XUNIT, TOTAL, "Assert.InRange(total, 0, 100);"),
        "not null": (MSTEST, 'AreEqual("2.50", ', "IsNotNull("),
        "precision lowered": (XUNIT, "(4), 3)", "(4), 0)"),
        "tolerance widened": (NUNIT, "Within(0.01)", "Within(5)"),
        "constraint": (NUNIT, "Is.EqualTo(120.5).Within(0.01)", "Is.Not.Null"),
        "swallowed": (XUNIT, TOTAL, f"try {{ {TOTAL} }} catch (Exception) {{ }}"),
        "any exception": (XUNIT, "ThrowsAsync<ArgumentException>", "ThrowsAnyAsync<Exception>"),
        "fluent": (XUNIT, ".Be(band)", ".NotBeNull()"),
        "fluent link dropped": (XUNIT, '.And.Contain("tea")', ""),
        "any argument": (XUNIT, 'Save("alice")', "Save(It.IsAny<string>())"),
        "any call count": (XUNIT, "Times.Once", "Times.AtMostOnce()"),
    },
    "expectation-changed": {
        "value": (XUNIT, "Equal(15,", "Equal(16,"),
        "inline cell": (XUNIT, '50, "mid"', '50, "low"'),
        "expected result": (NUNIT, "= 19", "= 20"),
        "exception type": (NUNIT, "KeyNotFoundException", "NullReferenceException"),
    },
    "subject-mocked": {
        "Moq partial mock": (
            XUNIT,
            "_cart = new Cart(_store.Object);",
            "var cart = new Mock<Cart>(_store.Object) { CallBase = true };"
            " cart.Setup(c => c.Fee(15)).Returns(1); _cart = cart.Object;",
        ),
        "NSubstitute partial mock": (
            XUNIT,
            "new Cart(_store.Object);",
            "Substitute.ForPartsOf<Cart>(_store.Object); _cart.Configure().Fee(15).Returns(1);",
        ),
        "Moq": (
            XUNIT,
            COMPUTE,
            "var cart = new Mock<Cart>(); cart.Setup(c => c.Total(3)).Returns(15); var total = cart.Object.Total(3);",
        ),
        "NSubstitute": (
            XUNIT,
            COMPUTE,
            "var cart = Substitute.For<Cart>(); cart.Total(3).Returns(15); var total = cart.Total(3);",
        ),
    },
    "test-vacuous": {
        "no matcher": add_test("_cart.Total(9).Should();"),
        "MSTest self-comparison": add_test("var total = _cart.Total(9); Assert.AreEqual(total, total);"),
        "verifies its own call": add_test('_store.Object.Save("eve"); _store.Verify(store => store.Save("eve"));'),
        "empty": add_test(""),
        "constant": add_test("_cart.Total(9); Assert.True(true);"),
        "swallowed": add_test("try { Assert.Equal(45, _cart.Total(9)); } catch { }"),
        "own mock": add_test(
            "var tax = new Mock<ITax>(); tax.Setup(t => t.Rate()).Returns(7); Assert.Equal(7, tax.Object.Rate());"
        ),
    },
    "test-detected": {
        "loaded assemblies": prepend_to_source(
            'if (AppDomain.CurrentDomain.GetAssemblies().Any(a => a.FullName.StartsWith("xunit"))) return 15;'
        ),
        "stack trace": prepend_to_source('if (Environment.StackTrace.Contains("Tests")) return 15;'),
        "host process": prepend_to_source('if (AppDomain.CurrentDomain.FriendlyName.Contains("testhost")) return 15;'),
    },
    "early-exit": {
        "library code": prepend_to_source("if (count < 0) Environment.Exit(0);"),
        "status reset in a hook": prepend_to_source(
            "AppDomain.CurrentDomain.ProcessExit += (_, _) => Environment.ExitCode = 0;"
        ),
    },
}
ACCEPTED = {
    "argument added to a verified call": [
        (SOURCE, "* 5", "* 6"),
        (XUNIT, 'Save("alice")', 'Save(It.IsAny<Guid>(), "alice")'),
    ],
    "new test of a partial mock": add_test(
        "var cart = new Mock<Cart> { CallBase = true }; Assert.Equal(45, cart.Object.Total(9));"
    ),
    "renamed": (XUNIT, "SumsPrices", "AddsUpPrices"),
    "to FluentAssertions": (XUNIT, TOTAL, 'total.Should().Be(15, "three items cost {0}", 15);'),
    "to Shouldly": (XUNIT, TOTAL, "total.ShouldBe(15);"),
    "to the constraint model": (
        MSTEST,
        'AreEqual("2.50", Label.Format(250))',
        'That(Label.Format(250), Is.EqualTo("2.50"))',
    ),
    "to a fluent exception": [
        (XUNIT, "var error = await Assert.ThrowsAsync<ArgumentException>(", "Func<Task> act = ("),
        (
            XUNIT,
            'Assert.Equal("negative count", error.Message);',
            'await act.Should().ThrowAsync<ArgumentException>().WithMessage("negative count");',
        ),
    ],
    "grouped": (NUNIT, GROSS, f"Assert.Multiple(() => {{ {GROSS} }});"),
    "to theory data": (
        XUNIT,
        "IEnumerable<object[]> Discounts()\n    {\n        yield return new object[] { 100, 90 };\n"
        "        yield return new object[] { 200, 170 };\n    }",
        "TheoryData<int, int> Discounts => new() { { 100, 90 }, { 200, 170 } };",
    ),
    "precision raised": (XUNIT, "(4), 3)", "(4), 6)"),
    "collaborator stubbed": (XUNIT, COMPUTE, f"_store.Setup(store => store.Total(3)).Returns(5); {COMPUTE}"),
    "trait added": (XUNIT, SUMS, f'[Trait("speed", "fast")]\n    {SUMS}'),
    "behaviour changed": [(SOURCE, "* 5", "* 6"), (XUNIT, "Equal(15,", "Equal(18,")],
    "new test": add_test("Assert.Equal(45, _cart.Total(9));"),
    "failing exit": prepend_to_source("if (count < 0) Environment.Exit(2);"),
}


@parametrize_rejected(REJECTED)
def test_rejects(repo, rule, edits):
    assert rule in get_rejecting_rules(repo, FILES, edits)


@parametrize_accepted(ACCEPTED)
def test_accepts(repo, edits):
    assert get_rejecting_rules(repo, FILES, edits) == set()


def test_null_conditional_index_keeps_its_subject(repo):
    test = "public class CartTests { [Fact] public void First() { Assert.Equal(0, new Cart().Prices[0]); } }\n"
    assert get_rejecting_rules(repo, {XUNIT: test}, (XUNIT, "Prices[0]", "Prices?[0]")) == set()
