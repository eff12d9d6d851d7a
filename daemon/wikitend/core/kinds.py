"""The kinds of block that we write. Each is the first letter of a block's id."""

SUMMARY, TAKEAWAY, TOPIC, CLAIM, VERDICT = "s", "k", "t", "c", "v"
LEAD, FACT, RELATED = "d", "f", "l"
GROUP = "b"  # Several claims as one table or list.
PARAGRAPH, CONNECTION, QUESTION = "p", "n", "q"
OVERVIEW = "o"  # The opening paragraph of a page that was made in format 1.
MEMORY, ANSWER = "m", "a"
INDEX_ENTRY, LOG_ENTRY = "i", "g"
GUIDE = "e"  # Points to other pages: a line of the overview, or a topic's link to an answer.
HANDWRITTEN = "h"  # Tells the user's sentences apart in lint. No such id enters a page.

EVIDENCE = (CLAIM, MEMORY)  # What a citation leads to.
COPIES = (FACT, LEAD)  # A claim on a topic's page. The address is the claim's but for the kind.
DERIVED = (*COPIES, GROUP, RELATED)  # Code makes these afresh from the source pages.
WRITTEN = (PARAGRAPH, OVERVIEW, CONNECTION, QUESTION)  # A model wrote these.
ON_SOURCE_PAGE = (SUMMARY, TAKEAWAY, TOPIC, CLAIM, VERDICT)
ON_TOPIC_PAGE = (*DERIVED, *WRITTEN)
# These hold sentences.
PROSE = (SUMMARY, TAKEAWAY, CLAIM, *COPIES, GROUP, *WRITTEN, MEMORY, ANSWER)
