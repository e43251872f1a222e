"""Invented specs, and helpers to vary and load them."""

from pathlib import Path

from hora.spec.model import Spec
from hora.spec.resolve import load

LAYOUT = """\
# Tool shed
<!-- project: shed -->

## 1. Where the code lives
<!-- section: repositories -->

| Repository | Origin | Role |
|---|---|---|
| `shed-backend` | api | the API |
| `shed-web` | web | the desk's screens |
"""

SHED = (
    LAYOUT
    + """
## 2. Borrow a tool
<!-- id: borrow -->
<!-- target: backend, web -->
<!-- depends: stock -->

A loan lasts a week.

### 2.1 Operations

| method | path | request | response | caller |
|---|---|---|---|---|
| POST | `/api/tools/:id/loans` | — | the loan | a member |
| | | | | |

### 2.2 Background work

| Job | Trigger | Queue | Payload |
|---|---|---|---|
| `remind` | daily | mail | - |

### 2.3 The desk
<!-- id: desk -->
<!-- target: web -->

| Calls | Kind | When |
|---|---|---|
| `GET /api/tools` | GET | on opening |
| `POST /api/tools/{toolId}/loans` | POST | on confirming |

### Use cases
<!-- usecases -->

- a member borrows a ladder for the weekend

### Acceptance criteria
<!-- acceptance -->

- a tool that is out cannot be borrowed
- a loan is due after **seven** days, as `due_on` shows

## 3. Stock
<!-- id: stock -->
<!-- target: backend -->
<!-- depends: none -->

### 3.1 tools

| Column | Type | Constraint | Description |
|---|---|---|---|
| name | text | unique | |

### 3.2 Operations

| method | path | caller |
|---|---|---|
| GET | `/api/tools` | anyone |

### Acceptance criteria
<!-- acceptance -->

- two tools cannot share a name

## 4. Version acceptance criteria

### 1.0.0
<!-- id: version-acceptance-1-0-0 -->

- a borrowed tool shows as out
  spans: #stock, #borrow
"""
)

JAPANESE = """\
# 道具小屋

**プロジェクト名：`koya`**

## １．リポジトリ構成

| リポジトリ | 由来 | 役割 |
|---|---|---|
| koya-backend | api | サーバー |

## 2. 道具を借りる
<!-- id：道具-貸出 -->
<!-- depends: なし -->

### 2.1 操作

| スキーマ | 入力 | 結果 | 種別 | 呼び出し元 |
|---|---|---|---|---|
| `borrow` | 道具 | 貸出 | mutation | 会員 |

### 2.2 受付画面

| 呼び出し | 種別 | タイミング |
|---|---|---|
| `borrow` | mutation | 確定したとき |

### 受け入れ基準
<!-- acceptance -->

- 貸出中の道具は借りられない

## 3. バージョン受け入れ基準

- 借りた道具は貸出中になる
  spans: #道具-貸出
"""


def feature(name: str, *criteria: str, depends: str = "none") -> str:
    bullets = "".join(f"- {text}\n" for text in criteria or ["it works"])
    return (
        f"\n## Feature\n<!-- id: {name} -->\n<!-- target: backend -->\n<!-- depends: {depends} -->\n\n"
        f"### Criteria\n<!-- acceptance -->\n\n{bullets}"
    )


def changed(old: str, new: str, text: str = SHED) -> str:
    assert old in text
    return text.replace(old, new, 1)


def drafted(text: str) -> Spec:
    return load(Path(__file__).parent / "no-project", "1.0.0", text)


def write(root: Path, path: str, text: str) -> None:
    file = root / "specs" / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())


def history(root: Path, *texts: str) -> list[Spec]:
    """The texts as versions 1.0.0, 1.1.0 and so on."""
    for minor, text in enumerate(texts):
        write(root, f"1.{minor}.0/spec.md", text)
    return [load(root, f"1.{minor}.0") for minor in range(len(texts))]


def meaning(spec: Spec) -> object:
    """Everything that evidence and approvals are keyed by."""
    return (
        [problem.cause for problem in spec.problems],
        [(section.key, section.digest) for section in spec.sections],
        [(f.id, f.targets, f.depends, f.digests) for f in spec.features],
        sorted(item.id for f in spec.features for item in (*f.use_cases, *f.criteria, *f.jobs)),
        [(item.id, item.spans) for item in spec.version_criteria],
    )


def causes(spec: Spec) -> str:
    return "\n".join(map(str, spec.problems))
