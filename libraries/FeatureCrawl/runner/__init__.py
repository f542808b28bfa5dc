"""Starting robot and pabot."""
