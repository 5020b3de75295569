"""The campaign's verdict can go against it."""

from faults.campaign.record import Kill, Record, summary


def test_a_missed_step_or_a_problem_fails_the_shard_and_is_named(tmp_path):
    record = Record("create", 1, ["a/init", "b/join"], [Kill(1, ["a/init", "b/join"], ["a/init"], False)], rounds=1)
    record.save(tmp_path)
    assert Record.load(tmp_path, "create", 1) == record
    assert not record.has_passed()
    assert summary([record]).endswith("| FAILED |\ncreate: missed b/join (unrecorded)")
    record.kills.append(Kill(2, [], ["b/join"], True))
    assert record.has_passed()
    record.problems.append("A node is not Ready.")
    assert not record.has_passed()
    assert not Record.load(tmp_path, "delete", 1).has_passed()
