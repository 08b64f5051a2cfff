"""The paper's ablation at a size that one core can afford (docs/paper.md)."""
