"""What wikitend does to a vault. Each job plans a change; the one writer applies it."""
