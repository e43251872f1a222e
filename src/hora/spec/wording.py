"""The English and Japanese wording by which a spec without markers is recognised."""

import re

from hora.spec.blocks import Table
from hora.spec.normal import folded

_SECTIONS = {
    "document": "document info(rmation)?|(文書|ドキュメント)情報",
    "repositories": "repository (layout|structure)|repositories|リポジトリ(構成|一覧)?",
    "actors": "actors( and roles)?|(アクター|利用者)([と・](ロール|役割))?",
    "scope": "(implementation )?scope|(実装)?(範囲|スコープ)",
    "assets": "existing assets|既存資産",
    "terms": "terms|glossary|terminology( and .*)?|用語(集|定義|[と・].*)?",
    "non-functional": "non-?functional( requirements)?|非機能(要件|要求)",
    "middleware": "middleware|manual verification|ミドルウェア|手動(検証|確認)|動作確認",
    "plan": "(implementation )?plan|実装計画",
    "version-criteria": (
        "version(-wide)? (acceptance( criteria)?|criteria)|(バージョン|版)(全体)?の?受け?入れ?(基準|条件)"
    ),
}
_LISTS = {
    "usecases": "use[ -]?cases?|ユースケース",
    "acceptance": "acceptance( criteria| criterion)?|criteria|受け?入れ?(基準|条件)",
}
_SOURCES = {"sources": "sources?|ソース|出典|原典|情報源"}
_COLUMNS = {
    "repository": "repository|リポジトリ名?",
    "origin": "origin|由来|起点|オリジン|雛形|ひな形",
    "role": "role|役割",
    "directory": "directory|ディレクトリ",
    "actor": "actor|アクター",
    "term": "term|用語",
    "middleware": "middleware|ミドルウェア",
    "column": "column|(カラム|列)名?",
    "type": "type|(データ)?型",
    "method": "method|(http)?メソッド",
    "path": "path|パス",
    "schema": "schema|operation|(スキーマ|操作|オペレーション)名?",
    "input": "input|入力",
    "kind": "kind|種別|種類",
    "caller": "callers?|呼び?出し?(元|者)",
    "job": "job|ジョブ名?",
    "calls": "calls?|呼び?出し先?|呼び出す(操作|api)",
    "when": "when|いつ|タイミング|契機",
}


class _Words:
    def __init__(self, patterns: dict[str, str]) -> None:
        self.meanings = list(patterns)
        choices = "|".join(f"(?P<n{index}>{pattern})" for index, pattern in enumerate(patterns.values()))
        self.pattern = re.compile(rf"(?:{choices})(?: ?\(.*\))?:?")

    def __call__(self, text: str) -> str:
        found = self.pattern.fullmatch(folded(text))
        return self.meanings[int(found.lastgroup[1:])] if found and found.lastgroup else ""


section_kind = _Words(_SECTIONS)
list_marker = _Words(_LISTS)
names_sources = _Words(_SOURCES)
_column = _Words(_COLUMNS)
UNNAMED_SCREEN = re.compile(r"(the )?(screens?|pages?|ui)|画面", re.IGNORECASE)
PROJECT_NAME = re.compile(r"(?:project name|プロジェクト名)[* ]*[:：][* ]*(`[^`]+`|[^*]+)", re.IGNORECASE)


def columns(table: Table) -> list[str]:
    return [_column(name) for name in table.header]


def table_shape(table: Table) -> str:
    """The marker or the kind of shared section that the table's header implies, if any."""
    names = columns(table)
    first = names[0]
    if {"method", "path"} <= set(names) or (first == "schema" and {"input", "kind", "caller"} & set(names)):
        return "operations"
    if first == "calls" and {"kind", "when"} & set(names):
        return "screen"
    if first == "column" and "type" in names:
        return "table"
    if first == "repository" and "origin" in names:
        return "repositories"
    return {"job": "jobs", "actor": "actors", "term": "terms", "middleware": "middleware"}.get(first, "")
