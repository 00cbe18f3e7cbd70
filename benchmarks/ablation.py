"""What MEAformer, collective matching and each modality add: `python benchmarks/ablation.py`."""

from running import print_header, print_row
from tasks import run


def report(row: str, change: str, *options: str, **settings: object) -> None:
    found = run(row, *options, **settings)
    print_row(row, change, found["hits_at_1"], found["f1_at_half"])


if __name__ == "__main__":
    print_header("run", "change", "Hits@1", "F1 at ½")
    for row in ("zh-en, seeds, no names", "emoji, seeds"):
        report(row, "without MEAformer", epochs=0)
        report(row, "MEAformer alone", collective=False)
    for modality in ("name", "value", "image", "graph", "relation", "attribute"):
        report("emoji, seeds", f"without {modality}", "--without", modality)
