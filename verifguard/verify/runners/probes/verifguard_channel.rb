# frozen_string_literal: true

module Verifguard
  # The Ruby side of the protocol in probes/channel.py: it reads the plan of the run, and appends events to a file.
  class Channel
    MAX_DETAIL_LENGTH = 6000

    class << self
      # The open channel, or nil outside a run.
      attr_reader :current

      # Yields the channel, or nil if a test started this runner: only the outermost runner reports.
      def open(runner)
        directory = ENV.delete("VERIFGUARD_PLAN")
        return yield nil unless directory

        require "json"
        require "set"
        @current = new(directory)
        @current.send_event(event: "start", runner: runner)
        result = yield @current
        @current.send_event(event: "end", runner: runner)
        @current = nil
        ENV["VERIFGUARD_PLAN"] = directory
        result
      end
    end

    def initialize(directory)
      @events_path = File.join(directory, "events")
      @plan = JSON.parse(File.read(File.join(directory, "plan.json"), encoding: "UTF-8"))
      @prefix = "#{@plan['root']}/"
      @only_files, @skipped_files, @skipped_tests =
        @plan.values_at("only_files", "skipped_files", "skipped_tests").map(&:to_set)
      @has_failure = false
    end

    def canary? = !@plan["canary_name"].empty?
    def fail_fast? = @plan["fail_fast"]
    def overrides_command? = @plan["overrides_command"]

    def relative_path(path) = File.expand_path(path).delete_prefix(@prefix)

    def selected_paths
      paths = @only_files.map { |file| @prefix + file }
      paths.select { |path| path.start_with?("#{Dir.pwd}/") && path.end_with?(".rb") }
    end

    def file_deselected?(file) = @only_files.empty? ? @skipped_files.include?(file) : !@only_files.include?(file)
    def deselected?(file, name) = file_deselected?(file) || @skipped_tests.include?([file, name])

    def send_event(fields)
      File.write(@events_path, "#{JSON.generate(fields)}\n", mode: "a")
    end

    def record_result(file, name, title, status, detail = "", expected_failure: false)
      @has_failure ||= !%w[passed skipped running].include?(status)
      detail = detail.dup.force_encoding("UTF-8").scrub.gsub(@prefix, "")[0, MAX_DETAIL_LENGTH]
      send_event(event: "test", file: file, name: name, title: title, status: status, detail: detail,
                 is_expected_failure: expected_failure)
    end

    def record_canary(status) = send_event(event: "canary", status: status)

    # Whether a failed run should exit 0, so that the rest of the command runs.
    def ignore_failure? = @has_failure ? @plan["continue_on_failure"] : @plan["is_partial"]
  end

  # Returns whether the block raises anything, including an assertion error.
  def self.raises?
    yield
    false
  rescue Exception
    true
  end
end
