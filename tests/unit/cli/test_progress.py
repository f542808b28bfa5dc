from FeatureCrawl.runner.progress import Progress
from FeatureCrawl.store.record import FILE_NAME, Record


def test_the_total_and_the_time_left_follow_the_work_that_is_found(tmp_path):
    progress = Progress(tmp_path)
    with Record(tmp_path / FILE_NAME) as record:
        assert progress.line(0) == "Progress: logging in"
        record.plan("walk", ((f"w{number}", "") for number in range(10)))
        assert progress.line(100) == "Progress: walk 0/10"
        record.end("w0")
        record.end("w1")
        assert progress.line(110) == "Progress: walk 2/10, about 40 s left for the work found so far"
        record.plan("walk", ((f"w{number}", "") for number in range(50)))
        assert progress.line(110) == "Progress: walk 2/50, about 4 min left for the work found so far"
        record.plan("oracle", [("o", "")])
        assert progress.line(115) == "Progress: walk 2/50, oracle 0/1, at least 6 min left for the work found so far"


def test_a_piece_that_outlasts_the_estimate_leaves_none(tmp_path):
    progress = Progress(tmp_path)
    with Record(tmp_path / FILE_NAME) as record:
        record.plan("oracle", ((f"o{number}", "") for number in range(11)))
        progress.line(0)
        for number in range(10):
            record.end(f"o{number}")
        assert progress.line(50) == "Progress: oracle 10/11, about 5 s left for the work found so far"
        assert progress.line(60) == "Progress: oracle 10/11"
