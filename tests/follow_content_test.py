"""--follow on regular files whose text is not plain lines."""

import signal

from support import FolderTest
from terminal import Terminal


class FollowContentTest(FolderTest):
    def test_cr_line_endings(self) -> None:
        path = self.write("a.csv", b"name,size\rfirst,1\rsecond,2\r")
        with Terminal("filter", "--follow", "--select", "name", "--as", "tsv", path) as terminal:
            terminal.wait_for("^second$")
            with path.open("ab") as file:
                file.write(b"third,3\r")
            terminal.wait_for("^third$")
            terminal.process.send_signal(signal.SIGINT)
            self.assertEqual(0, terminal.finish())
            self.assertEqual(["first", "second", "third"], terminal.screen)

    def test_json_documents_are_an_error(self) -> None:
        for text in (b'[{"n": 1}, {"n": 2}]', b'{\n  "n": 1\n}\n'):
            path = self.write("a.json", text)
            with self.subTest(text), Terminal("filter", "--follow", path) as terminal:
                terminal.wait_for("a.json: --follow")
                terminal.process.send_signal(signal.SIGINT)
                self.assertEqual(2, terminal.finish())
