"""Values: notes, links, claims, changes and findings. No I/O."""
