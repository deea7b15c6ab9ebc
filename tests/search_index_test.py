"""Workers search a large mapped table for quotes and directives ahead of the framer."""

from support import FolderTest, output

ROW_COUNT = 90_000  # For 9 MB, which exceeds the distance at which two threads search.
PADDING = b"p" * 95


class SearchIndexTest(FolderTest):
    def test_late_quoted_cell(self) -> None:
        rows = (b"row," + PADDING + b"\n") * ROW_COUNT
        quoted = b'quoted,"' + (b"inner," + PADDING + b"\n") * 5_000 + b'"\n'
        path = self.write("a.csv", b"kind,text\n" + rows + quoted + rows)
        self.assertEqual(f"row\t{2 * ROW_COUNT}\nquoted\t1\n", output("top", "kind", "-j2", path))

    def test_late_directive(self) -> None:
        first = b"#Fields: cs-method cs-uri-stem\n" + (b"GET /" + PADDING + b"\n") * ROW_COUNT
        second = b"#Fields: cs-uri-stem cs-method\n" + (b"/" + PADDING + b" PUT\n") * 9
        path = self.write("a.log", first + second + first)
        self.assertEqual(f"GET\t{2 * ROW_COUNT}\nPUT\t9\n", output("top", "method", "-j2", path))
