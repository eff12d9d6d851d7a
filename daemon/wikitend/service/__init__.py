"""The daemon: its loop, watcher, schedule and socket, and how a system runs it as a service."""
