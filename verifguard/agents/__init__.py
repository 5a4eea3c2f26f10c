"""The hooks of coding agents. `protocols` translates each agent's messages, and one module handles each event."""
