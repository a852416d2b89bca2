"""What a publish would change. A stale clone must neither erase nor roll back anything."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from zero_memory.index.postgres.writer import Lineage
from zero_memory.model.record import Fields, Record
from zero_memory.team.clone import Clone


@dataclass
class Plan:
    repository: str
    added: list[Record] = field(default_factory=list)
    updated: list[Record] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    unchanged: list[Record] = field(default_factory=list)
    behind: int = 0
    """Records whose published state this clone has not seen. They stay as they are."""
    lineage: dict[str, Lineage] = field(default_factory=dict)

    def to_json(self) -> Fields:
        sizes = {
            key: len(getattr(self, key)) for key in ("added", "updated", "deleted", "unchanged")
        }
        return {"repository": self.repository, **sizes, "behind": self.behind}


def make_plan(
    repository: str,
    clone: Clone,
    local: Mapping[str, Record],
    unreadable: Collection[str],
    published: Mapping[str, Lineage],
    indexed: Collection[str],
    force: bool = False,
) -> Plan:
    """`indexed` are the published records that need no new analysis."""
    plan = Plan(repository)
    out_of_sight = {*unreadable} | (clone.hidden - local.keys())
    for record_id in sorted((local.keys() | published.keys()) - out_of_sight):
        record, theirs = local.get(record_id), published.get(record_id)
        ours = clone.lineage(record_id, record)
        if theirs and theirs.version == ours.version:
            if record:
                (plan.unchanged if record_id in indexed else plan.updated).append(record)
            # Now that it is committed, every clone with that commit may change it.
            is_confirmed = ours.committed and not theirs.committed
            if force or (is_confirmed and (record or clone.may_replace(record_id, None, theirs))):
                plan.lineage[record_id] = ours
        elif theirs and not (force or clone.may_replace(record_id, record, theirs)):
            plan.behind += 1
        else:
            plan.lineage[record_id] = ours
            if record is None:
                plan.deleted.append(record_id)
            else:
                (plan.updated if theirs and theirs.version else plan.added).append(record)
    return plan
