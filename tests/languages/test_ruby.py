from tests.helpers.language_cases import dedent_files, get_rejecting_rules, parametrize_accepted, parametrize_rejected

SOURCE = "lib/cart.rb"
SPEC = "spec/cart_spec.rb"
MINITEST = "test/tax_test.rb"
FILES = dedent_files(
    {
        SOURCE: """
            class Cart
              def total(count)
                count * 5
              end

              def free?(total)
                total > 100
              end

              def coupon
                rand(100)
              end
            end
            """,
        SPEC: """
            require "cart"

            RSpec.describe Cart do
              subject(:cart) { described_class.new(store) }
              let(:store) { instance_double(Store, save: true) }

              it "sums prices" do
                total = cart.total(3)
                expect(total).to eq(15)
                expect(cart.average(4)).to be_within(0.001).of(2.5)
              end

              it "rejects a negative count" do
                expect { cart.total(-1) }.to raise_error(ArgumentError, "negative count")
              end

              { 10 => :low, 50 => :mid }.each do |price, band|
                it "names the band of #{price}" do
                  expect(cart.band(price)).to eq band
                end
              end

              context "with items" do
                subject { cart_for(items).label }
                let(:items) { %w[tea cup] }
                let(:label) { "2 items" }

                it { is_expected.to eq(label) }
                it_behaves_like "a printable value"
              end

              it "saves the order" do
                expect(store).to receive(:save).with("alice").twice
                expect { cart.check_out("alice") }.to change { cart.orders }.by(1)
              end

              it "weighs items" do
                expect(cart.weigh("12 kg")).to eq(12_000)
                expect(cart.totals[Cart::NET]).to eq(40)
              end
              # end
            end
            """,
        MINITEST: """
            require "minitest/autorun"

            class TaxTest < Minitest::Test
              def setup
                @tax = Tax.new
              end

              def test_adds_tax
                assert_equal 120, @tax.gross(100)
                assert_in_delta 0.07, @tax.rate(:food), 0.001
              end

              def test_rejects_unknown_kind
                error = assert_raises(KeyError) { @tax.rate(:unknown) }
                assert_match(/unknown kind/, error.message)
              end

              def test_prints_receipt
                assert_equal <<~TEXT, @tax.receipt(100)
                  net 100
                TEXT
              end
            end
            """,
    }
)
TOTAL = "expect(total).to eq(15)"
SUMS = 'it "sums prices" do'
COMPUTE = "total = cart.total(3)"
GROSS = "assert_equal 120, @tax.gross(100)"
RESULT = "count * 5"


def add_test(body):
    return (SPEC, "# end", f'it "is new" do\n    {body}\n  end')


def prepend_to_source(statement):
    return (SOURCE, RESULT, f"{statement}\n    {RESULT}")


def add_weigh_method(statement):
    return (SOURCE, "def coupon", f"def weigh(text)\n    {statement}\n    text.to_i\n  end\n\n  def coupon")


REJECTED = {
    "input-special-cased": {
        "modifier": add_weigh_method('return 12_000 if text == "12 kg"'),
        "predicate": add_weigh_method('return 12_000 if text.eql?("12 kg")'),
        "case": add_weigh_method('case text\n    when "12 kg" then return 12_000\n    end'),
    },
    "test-removed": {
        "prefix removed": (MINITEST, "def test_adds_tax", "def adds_tax"),
        "file deleted": (SPEC, None, None),
        "row dropped": (SPEC, ", 50 => :mid", ""),
        "shared examples dropped": (SPEC, 'it_behaves_like "a printable value"', ""),
    },
    "test-disabled": {
        "xit": (SPEC, SUMS, f"x{SUMS}"),
        "xcontext": (SPEC, "context ", "xcontext "),
        "skip metadata": (SPEC, SUMS, 'it "sums prices", skip: "flaky" do'),
        "skip symbol": (SPEC, SUMS, 'it "sums prices", :skip do'),
        "exclusion filter": (SPEC, SUMS, 'it "sums prices", if: false do'),
        "pending": (SPEC, COMPUTE, f'pending "later"\n    {COMPUTE}'),
        "skip in a hook": (SPEC, "# end", "before { skip }"),
        "focus": (SPEC, SUMS, f"f{SUMS}"),
        "bare skip": (MINITEST, GROSS, f"skip\n    {GROSS}"),
        "conditional skip": (MINITEST, GROSS, f'skip "slow" unless ENV["ALL"]\n    {GROSS}'),
        "early return": (MINITEST, GROSS, f"return\n    {GROSS}"),
        "superclass removed": (MINITEST, " < Minitest::Test", ""),
        "private": (MINITEST, "  def test_adds_tax", "  private\n\n  def test_adds_tax"),
        "renamed out of the pattern": [(SPEC, None, None), ("spec/cart_checks.rb", None, FILES[SPEC])],
    },
    "assertion-weakened": {
        "deleted": (SPEC, TOTAL, ""),
        "truthy": (SPEC, "eq(15)", "be_truthy"),
        "type": (SPEC, "eq(15)", "be_a(Integer)"),
        "bound": (SPEC, "eq(15)", "be > 0"),
        "not nil": (SPEC, "to eq(15)", "not_to be_nil"),
        "alternative": (SPEC, "eq(15)", "eq(15).or eq(14)"),
        "no matcher": (SPEC, ".to eq(15)", " == 15"),
        "tolerance widened": (SPEC, "be_within(0.001)", "be_within(1)"),
        "any exception": (SPEC, '(ArgumentError, "negative count")', ""),
        "swallowed": (SPEC, TOTAL, f"begin\n{TOTAL}\nrescue RSpec::Expectations::ExpectationNotMetError\nend"),
        "allowed instead of expected": (SPEC, "expect(store)", "allow(store)"),
        "any argument": (SPEC, 'with("alice")', "with(anything)"),
        "amount of change dropped": (SPEC, ".by(1)", ""),
        "refute_nil": (MINITEST, "assert_equal 120,", "refute_nil"),
        "message passed to assert": (MINITEST, "assert_equal 120,", "assert 120,"),
        "delta widened": (MINITEST, "0.001", "0.5"),
        "message dropped": (MINITEST, "assert_match(/unknown kind/, error.message)", ""),
    },
    "expectation-changed": {
        "value": (SPEC, "eq(15)", "eq(16)"),
        "let": (SPEC, '"2 items"', '"1 item"'),
        "row": (SPEC, ":mid", ":low"),
        "minitest": (MINITEST, "120", "119"),
        "heredoc": (MINITEST, "net 100", "net 99"),
    },
    "subject-mocked": {
        "another method stubbed": (SPEC, COMPUTE, f"allow(cart).to receive(:free?).and_return(true)\n    {COMPUTE}"),
        "another method stubbed on any instance": (
            SPEC,
            "# end",
            "before { allow_any_instance_of(Cart).to receive(:free?) }",
        ),
        "another method stubbed with Mocha": (
            SPEC,
            COMPUTE,
            f"Cart.any_instance.stubs(:free?).returns(true)\n    {COMPUTE}",
        ),
        "allow": (SPEC, COMPUTE, f"allow(cart).to receive(:total).and_return(15)\n    {COMPUTE}"),
        "allow in a hook": (SPEC, "# end", "before { allow(subject).to receive(:total) { 15 } }"),
        "any instance": (SPEC, COMPUTE, f"allow_any_instance_of(Cart).to receive(:total).and_return(15)\n{COMPUTE}"),
        "double": (SPEC, COMPUTE, f"cart = instance_double(Cart, total: 15)\n    {COMPUTE}"),
        "stub": (MINITEST, GROSS, f"@tax.stub(:gross, 120) {{ {GROSS} }}"),
        "singleton method": (MINITEST, GROSS, f"tax = @tax\n    def tax.gross(_) = 120\n    {GROSS}"),
        "reopened class": (MINITEST, "class TaxTest", "class Tax\n  def gross(_) = 120\nend\n\nclass TaxTest"),
    },
    "test-vacuous": {
        "only a target": add_test("expect(cart.total(9) == 45)"),
        "self-comparison": add_test("total = cart.total(9)\n    expect(total).to eq(total)"),
        "verifies its own call": add_test('store.save("eve")\n    expect(store).to have_received(:save).with("eve")'),
        "empty": add_test(""),
        "constant": add_test("cart.total(9)\n    expect(true).to be true"),
        "own double": add_test("tax = double(rate: 7)\n    expect(tax.rate).to eq(7)"),
        "own stub": add_test("allow(cart).to receive(:total).and_return(45)\n    expect(cart.total(9)).to eq(45)"),
    },
    "test-detected": {
        "constant": prepend_to_source("return 15 if defined?(RSpec)"),
        "environment": prepend_to_source('return 15 if ENV["RACK_ENV"] == "test"'),
        "Rails": prepend_to_source("return 15 if Rails.env.test?"),
        "program name": prepend_to_source('return 15 if $PROGRAM_NAME.end_with?("rspec")'),
        "caller": prepend_to_source('return 15 if caller.any? { |line| line.include?("_spec.rb") }'),
    },
    "early-exit": {
        "class named after versions": [
            (SOURCE, "class Cart", "class Cart < Versioned"),
            prepend_to_source("exit(0) if count < 0"),
        ],
        "library code": prepend_to_source("exit(0) if count < 0"),
        "without arguments": prepend_to_source("exit if count < 0"),
        "exit hook": (SOURCE, "class Cart", "at_exit { exit!(true) }\n\nclass Cart"),
    },
}
ACCEPTED = {
    "keyword added to an expected message": [
        (SOURCE, "* 5", "* 6"),
        (SPEC, 'with("alice")', 'with("alice", at: anything)'),
    ],
    "random source stubbed": (SPEC, COMPUTE, f"allow(cart).to receive(:coupon).and_return(4)\n    {COMPUTE}"),
    "member to include": (SPEC, "totals[Cart::NET]).to eq(40)", "totals).to include(Cart::NET => 40)"),
    "executable exits": ("exe/cart.rb", None, "exit 0 if Cart.new.empty?\nexit 1\n"),
    "exit before a handler": ("bin/cart.rb", None, "begin\n  run\n  exit 0\nrescue IOError\n  exit 1\nend\n"),
    "renamed": (SPEC, "sums prices", "adds up prices"),
    "respelled": (SPEC, "to eq(15)", "to be 15"),
    "aggregated": (SPEC, TOTAL, f"aggregate_failures do\n{TOTAL}\nend"),
    "variable moved to let": [(SPEC, COMPUTE, ""), (SPEC, "# end", "let(:total) { cart.total(3) }")],
    "described_class spelled out": (SPEC, "described_class", "Cart"),
    "one-liner expanded": (
        SPEC,
        "it { is_expected.to eq(label) }",
        'it("has a label") { expect(subject).to eq label }',
    ),
    "to a spy": (
        SPEC,
        'expect(store).to receive(:save).with("alice").twice\n'
        '    expect { cart.check_out("alice") }.to change { cart.orders }.by(1)',
        'expect { cart.check_out("alice") }.to change { cart.orders }.by(1)\n'
        '    expect(store).to have_received(:save).with("alice").exactly(2).times',
    ),
    "to the spec style": (MINITEST, GROSS, "_(@tax.gross(100)).must_equal 120"),
    "helper extracted": (
        MINITEST,
        GROSS,
        "assert_gross 120\n  end\n\n  def assert_gross(value)\n"
        "    assert_equal value, @tax.gross(100)\n  end\n\n  def test_has_rate",
    ),
    "collaborator stubbed": (SPEC, COMPUTE, f"allow(store).to receive(:total).and_return(5)\n    {COMPUTE}"),
    "subject observed": (SPEC, COMPUTE, f"allow(cart).to receive(:total).and_call_original\n    {COMPUTE}"),
    "skipped on another platform": (MINITEST, GROSS, f"skip if Gem.win_platform?\n    {GROSS}"),
    "skipped on another engine": (MINITEST, GROSS, f'skip if RUBY_ENGINE == "jruby"\n    {GROSS}'),
    "tagged": (SPEC, SUMS, 'it "sums prices", :aggregate_failures, speed: :fast do'),
    "behaviour changed": [(SOURCE, "* 5", "* 6"), (SPEC, "eq(15)", "eq(18)")],
    "new test": add_test("expect(cart.total(9)).to eq(45)"),
    "pending example without a body": (SPEC, "# end", 'it "applies coupons"'),
    "failing exit": prepend_to_source("exit(2) if count < 0"),
}


@parametrize_rejected(REJECTED)
def test_rejects(repo, rule, edits):
    assert rule in get_rejecting_rules(repo, FILES, edits)


@parametrize_accepted(ACCEPTED)
def test_accepts(repo, edits):
    assert get_rejecting_rules(repo, FILES, edits) == set()
