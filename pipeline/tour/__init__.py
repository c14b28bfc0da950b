"""A walk as moments: scene graphs, FocusFormer, the preference adapter and the layers."""
