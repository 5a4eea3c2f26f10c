# frozen_string_literal: true

# Loaded into every Ruby process of a run through RUBYOPT. It requires nothing until a test framework is defined:
# a gem that is activated before Bundler's setup can conflict with the Gemfile.
module Verifguard
  # The probe to load at the end of each class definition.
  PROBE_FILES = { "RSpec::Core::Runner" => "verifguard_rspec", "Minitest::Test" => "verifguard_minitest" }.freeze
  # Some classes override `name`.
  MODULE_NAME = Module.instance_method(:name)

  # The other probe files use the syntax of Ruby 3.
  if ENV["VERIFGUARD_PLAN"] && RUBY_VERSION.to_i >= 3
    TracePoint.new(:end) do |trace|
      probe_file = PROBE_FILES[MODULE_NAME.bind(trace.self).call]
      require_relative probe_file if probe_file
    end.enable
  end
end
