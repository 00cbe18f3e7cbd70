"""What the commands do, from their options as typed. What a user should be told on the way goes to `logging`."""
