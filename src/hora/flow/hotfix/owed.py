"""What the records say of hotfixes, for `status`, `verify` and `release`."""

from typing import Any

from hora.records.hotfixes import Hotfix, hotfixes
from hora.records.page import Entry
from hora.records.store import Store
from hora.records.waivers import in_force


def _owed(hotfix: Hotfix) -> list[Entry]:
    return [debt for debt in hotfix.debts() if debt["id"] not in in_force(hotfix.store)]


def owed_debts(store: Store) -> list[str]:
    return [
        f"#{debt['feature']} has not passed acceptance since #{hotfix.feature} (debt {debt['id']}). Run `hora`."
        for hotfix in hotfixes(store, "landed")
        for debt in _owed(hotfix)
    ]


def hotfix_facts(store: Store) -> list[dict[str, Any]]:
    return [
        {
            "id": hotfix.feature,
            "fixed_means": hotfix.about.text,
            "version": hotfix.about["version"],
            "state": hotfix.outcome,
            "debts": [{"id": debt["id"], "feature": debt["feature"]} for debt in _owed(hotfix)],
        }
        for hotfix in hotfixes(store)
    ]
