# frozen_string_literal: true

require_relative "verifguard_channel"

module Verifguard
  # Patches minitest to select tests, report their results and run the canary.
  module MinitestProbe
    # The ids of the tests that have started, by class name and method name. A result names only those two.
    STARTED_TESTS = {}
    SOURCE_LINES = Hash.new { |cache, path| cache[path] = File.file?(path) ? File.read(path).scrub.lines : [] }
    # Rails derives the method's name from this string.
    RAILS_DECLARATION = /\A\s*test[\s(]+(?<quote>["'])(?<title>.+?)\k<quote>/

    # Returns the file, the name and the title of a test method.
    def self.identify(test_class, method_name)
      path, line_number = test_class.instance_method(method_name).source_location || ["", 0]
      # A spec's method name includes its index, which shifts when another is added.
      name = method_name.to_s.sub(/\Atest_\d{4}_/, "")
      title = SOURCE_LINES[path][line_number - 1]&.slice(RAILS_DECLARATION, "title") || name
      [Channel.current.relative_path(path), "#{test_class.name}##{name}", title]
    end

    def self.run_canary
      test_class = Class.new(Minitest::Test) do
        def test_canary
          checks = [-> { assert_equal 1, 2 }, -> { assert false }, -> { assert_includes [], 1 }, -> { refute true }]
          raise "the canary fails by design" if checks.all? { |check| Verifguard.raises?(&check) }
        end
      end
      Minitest::Runnable.runnables.delete(test_class)
      result = test_class.new("test_canary").run
      Channel.current.record_canary(result.passed? ? "passed" : "failed") unless result.skipped?
    end

    module Main
      def run(arguments = [])
        Channel.open("minitest") do |channel|
          next super(arguments) unless channel

          Minitest::CompositeReporter.prepend(Reporter)
          if channel.overrides_command?
            channel.selected_paths.each { |path| require path }
            arguments = []
          end
          has_passed = super(arguments)
          MinitestProbe.run_canary if channel.canary?
          has_passed || channel.ignore_failure?
        end
      end
    end

    module Selection
      def runnable_methods
        channel = Channel.current
        return super unless channel

        super.reject { |method_name| channel.deselected?(*MinitestProbe.identify(self, method_name).first(2)) }
      end
    end

    module Reporter
      def prerecord(test_class, method_name)
        if Channel.current && test_class.is_a?(Class)
          test_id = STARTED_TESTS[[test_class.name, method_name]] = MinitestProbe.identify(test_class, method_name)
          Channel.current.record_result(*test_id, "running")
        end
        super
      end

      def record(result)
        record_status(result) if Channel.current
        super
      end

      private

      def record_status(result)
        # Rails runs tests in other processes, which do not pass the class to `prerecord`.
        test_id = STARTED_TESTS.fetch([result.klass, result.name]) do
          test_class = Minitest::Runnable.runnables.find { |runnable| runnable.name == result.klass }
          MinitestProbe.identify(test_class, result.name)
        end
        detail = result.failures.map(&:message).join("\n")
        if result.skipped?
          Channel.current.record_result(*test_id, "skipped", detail)
        else
          Channel.current.record_result(*test_id, result.passed? ? "passed" : "failed", detail)
        end
      end
    end

    Minitest.singleton_class.prepend(Main)
    Minitest::Test.singleton_class.prepend(Selection)
  end
end
