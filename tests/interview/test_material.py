import zipfile

import openpyxl
import pytest

from hora.base.errors import HoraError, NeedsPerson
from hora.flow.interview.material import MAX_FILES, read_material
from hora.flow.interview.waiting import unheard
from hora.flow.person import Absent
from hora.records.store import Store
from interview.script import TURNS, dialogue, specify

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)
PDF = (
    b"""%PDF-1.4
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 300 99]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>endobj
4 0 obj<</Length 42>>stream
BT /F 12 Tf 10 50 Td (No fines ever) Tj ET
endstream endobj
5 0 obj<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>endobj
trailer<</Root 1 0 R>>
%%EOF
""".replace(b"endobj\n", b"\nendobj\n")
    .replace(b"obj<<", b"obj\n<<")
    .replace(b"trailer", b"trailer\n")
)
WORD = (
    '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>'
    "<w:p><w:r><w:t>貸出は二週間</w:t></w:r></w:p></w:body></w:document>"
)


def test_each_kind_of_file_is_read_or_named(root):
    folder = root / "specs/1.0.0/request"
    book = openpyxl.Workbook()
    for row in (["Title", "Copies"], ["Atlas", 3]):
        book.active.append(row)
    book.save(folder / "books.xlsx")
    with zipfile.ZipFile(folder / "rules.docx", "w") as archive:
        archive.writestr("word/document.xml", WORD)
    members = "名前,部署\n" + "利用者その一,総務部で働いています\n利用者その二,営業部で働いています\n" * 5
    (folder / "会員.csv").write_bytes(members.encode("cp932"))
    (folder / "terms.pdf").write_bytes(PDF)
    broken = {"a.xlsx": b"text", "b.pdf": b"%PDF-1.4 cut", "c.png": b"text", "d.doc": bytes(9)}
    for name, data in broken.items():
        (folder / name).write_bytes(data)
    (folder / "e.md").symlink_to("gone.md")
    pieces = {piece.path.name: piece for piece in read_material(Store(root), "1.0.0")}
    assert "| Atlas | 3 |" in pieces["books.xlsx"].text
    assert "貸出は二週間" in pieces["rules.docx"].text
    assert "総務部" in pieces["会員.csv"].text
    assert "No fines ever" in pieces["terms.pdf"].text and pieces["terms.pdf"].visual
    assert [name for name, piece in pieces.items() if piece.unreadable] == [*broken, "e.md"]


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932", "euc-jp"])
def test_notes_read_the_same_in_each_common_encoding(root, encoding, newline):
    notes = "会議室を予約する。同じ時間に二つの予約は入れられない。\n管理者はすべての予約を取り消せる。\n"
    (root / "specs/1.0.0/request/notes.txt").write_bytes(notes.replace("\n", newline).encode(encoding))
    assert notes in [piece.text for piece in read_material(Store(root), "1.0.0")]


def test_pictures_and_long_files_go_on_the_bench_and_the_person_hears_of_the_unreadable(root):
    folder = root / "specs/1.0.0/request"
    (folder / "mockup.png").write_bytes(PNG)
    (folder / "long.txt").write_text("word " * 50_000)
    (folder / "old.doc").write_bytes(bytes(9))

    def look(order):
        copies = order.bench / "material/request"
        assert (copies / "mockup.png").read_bytes() == PNG and str(copies / "mockup.png") in order.task
        assert (copies / "long.txt.txt").stat().st_size > len(order.task)
        return {}

    with pytest.raises(NeedsPerson):
        specify(root, Absent(), TURNS | {"0-*": look})
    assert "request/old.doc could not be read" in unheard(dialogue(root))


def test_too_many_files_are_refused(root):
    for number in range(MAX_FILES):
        (root / f"specs/1.0.0/request/{number}.txt").touch()
    with pytest.raises(HoraError, match="200 is the limit"):
        read_material(Store(root), "1.0.0")
