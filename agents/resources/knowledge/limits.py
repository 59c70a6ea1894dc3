"""What a knowledge base takes. No Django here: the process that converts files reads it too."""

MAX_NAME_LENGTH = 256
MAX_FILES = 20  # In one upload
MAX_CHARACTERS = 2_000_000  # In one upload, and so in one document
MAX_PAGES = 1000
MAX_HTML_BYTES = 5 * 2**20
MAX_UNPACKED_BYTES = 100 * 2**20  # Of a Word, Excel or PowerPoint file
MAX_WORD_BYTES = 12 * 2**20  # Of its XML, all of which its library holds in memory
MAX_PARTS = 10_000
MAX_UPLOAD_PASSAGES = 10_000
MAX_PASSAGES = 100_000  # In one knowledge base
MAX_WAITING_BYTES = 500 * 2**20  # Of files that the console has sent to one

CONVERSION_SECONDS = 30  # For all the files of one upload

TOO_LONG = f"has over {MAX_CHARACTERS:,} characters of text. Split it."
