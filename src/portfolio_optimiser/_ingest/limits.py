"""How much is read before refusing. Each limit is well above real use."""

LARGEST_FILE = 500 * 2**20
LARGEST_TEXT = 50 * 2**20
"""For text, markdown, HTML and CSV, and for what one table may hold."""
LARGEST_UNPACKED = 2 * 2**30
"""For one zip, with the zips in it."""
LARGEST_XML = 300 * 2**20
"""For the XML in one Word file or workbook."""
MOST_FILES = 20_000
MOST_NESTED_ZIPS = 3
MOST_NESTED_FOLDERS = 32
MOST_PAGES = 5_000
MOST_ROWS = 200_000
MOST_COLUMNS = 1_000
MOST_CELLS = 50_000_000
"""From a sheet's corner to its farthest value, empty ones included: the reader holds them all."""
MOST_CONCEPTS = 200_000
QUERY_SECONDS = 300
