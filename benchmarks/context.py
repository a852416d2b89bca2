"""Does a context pack for a duplicate report hold the earlier case, and at what size?"""

from pathlib import Path
from statistics import mean

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from benchmarks.data import Tracker, write_store
from benchmarks.tables import print_header, print_row
from zero_memory import Memory

TOKENIZER = "openai-community/gpt2"


def run(trackers: list[Tracker], scratch: Path) -> None:
    tokenizer = Tokenizer.from_file(hf_hub_download(TOKENIZER, "tokenizer.json")).compile()
    columns = (
        "Pack has the case",
        "Pack, mean tokens",
        "Largest pack",
        "Top 20 have it",
        "Top 20, mean tokens",
    )
    print_header("Context", "Tracker", *columns, "Saving")
    for tracker in trackers:
        store = write_store(scratch / tracker.name / "zero-memory", tracker.corpus)
        in_pack, pack_sizes, in_full, full_sizes = [], [], [], []
        with Memory.open(store, semantic=False) as memory:
            for query in tracker.duplicates:
                pack = memory.context(task=f"{query['title']}\n{query['description']}")
                hits = memory.recall(query["title"], query["description"], 20)
                in_pack.append(any(f"[{name}]" in pack.markdown for name in query["relevant"]))
                in_full.append(any(hit.id in query["relevant"] for hit in hits))
                pack_sizes.append(len(tokenizer.encode(pack.markdown).ids))
                full_sizes.append(
                    len(tokenizer.encode("\n".join(f"{h.title}\n{h.content}" for h in hits)).ids)
                )
        pack_size, full_size = mean(pack_sizes), mean(full_sizes)
        sizes = (round(pack_size), max(pack_sizes))
        print_row(
            tracker.name,
            mean(in_pack),
            *sizes,
            mean(in_full),
            round(full_size),
            f"{1 - pack_size / full_size:.0%}",
        )
