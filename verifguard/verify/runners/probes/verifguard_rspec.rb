# frozen_string_literal: true

require_relative "verifguard_channel"

module Verifguard
  # Patches RSpec to select examples, report their results and run the canary.
  module RSpecProbe
    # Returns the file, the name and the title of `example`.
    def self.identify(example)
      metadata = example.metadata
      title = metadata[:description_args].first.to_s
      # RSpec generates a one-liner's description from its matcher, and only once it has run.
      suffix = title.empty? ? "[#{metadata[:scoped_id]}]" : title
      name = "#{metadata[:example_group][:full_description]} #{suffix}"
      [Channel.current.relative_path(metadata[:rerun_file_path]), name, title]
    end

    def self.format_error(error)
      frames = (error.backtrace || []).grep_v(%r{/lib/rspec/|verifguard_}).first(10)
      ["#{error.class}: #{error.message}", *frames].join("\n")
    end

    def self.run_canary
      group = RSpec.describe("canary") do
        it "fails by design" do
          checks = [-> { expect(1).to eq(2) }, -> { expect(1).to be(2) }, -> { expect([]).to include(1) }]
          raise "the canary fails by design" if checks.all? { |check| Verifguard.raises?(&check) }
        end
      end
      group.run(RSpec::Core::NullReporter)
      RSpec.world.example_groups.delete(group)
      status = group.examples.first.execution_result.status
      Channel.current.record_canary(status.to_s) if %i[passed failed].include?(status)
    end

    module Runner
      def run(*)
        Channel.open("rspec") do |channel|
          next super unless channel

          RSpec::Core::Configuration.prepend(Configuration)
          RSpec::Core::Reporter.prepend(Reporter)
          exit_code = super
          channel.ignore_failure? ? 0 : exit_code
        end
      end

      def run_specs(groups)
        channel = Channel.current
        return super unless channel

        configuration.force(fail_fast: channel.fail_fast?)
        groups.flat_map(&:descendants).each do |group|
          examples = world.filtered_examples[group]
          world.filtered_examples[group] = examples.reject { channel.deselected?(*RSpecProbe.identify(_1).first(2)) }
        end
        super
      end
    end

    module Configuration
      def load_spec_files
        channel = Channel.current
        return super unless channel

        if channel.overrides_command?
          self.files_to_run = channel.selected_paths
          filter_manager.inclusions.clear
        else
          self.files_to_run = files_to_run.reject { |path| channel.file_deselected?(channel.relative_path(path)) }
        end
        super
      end

      def with_suite_hooks
        super do
          has_passed = yield
          RSpecProbe.run_canary if Channel.current&.canary?
          has_passed
        end
      end
    end

    module Reporter
      def example_started(example)
        record_example(example, "running")
        super
      end

      def example_passed(example)
        record_example(example, "passed")
        super
      end

      def example_failed(example)
        record_example(example, "failed", RSpecProbe.format_error(example.execution_result.exception))
        super
      end

      def example_pending(example)
        result = example.execution_result
        record_example(example, "skipped", result.pending_message.to_s, expected_failure: !result.example_skipped?)
        super
      end

      def notify_non_example_exception(error, context)
        channel = Channel.current
        path = context[/while loading (.+_spec\.rb)/, 1]
        file = path ? channel&.relative_path(path) : ""
        channel&.record_result(file, "", "", "load-error", RSpecProbe.format_error(error))
        super
      end

      private

      def record_example(example, status, detail = "", **options)
        Channel.current&.record_result(*RSpecProbe.identify(example), status, detail, **options)
      end
    end

    RSpec::Core::Runner.prepend(Runner)
  end
end
