"""Generated applications that write: task boards in many dresses, each sound or with one check dropped."""
