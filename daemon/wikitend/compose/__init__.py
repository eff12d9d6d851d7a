"""Pure functions from claims and topics to the text of pages."""
