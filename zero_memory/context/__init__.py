"""What a newcomer or an agent should know before it starts."""
