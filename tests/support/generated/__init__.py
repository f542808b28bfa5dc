"""Applications made from a seed: one known policy in many dresses, with any one of its checks dropped."""
