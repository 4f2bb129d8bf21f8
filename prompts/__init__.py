"""One Markdown template a role."""
