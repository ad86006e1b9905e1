"""A file's column of class labels keeps its labels apart."""

from pathlib import Path

from tests.helpers import fit_file, predict_file, rows_of


def test_a_known_level_is_never_a_gap(bnc):
    Path("n.csv").write_text("region,y\n" + "NA,None\nEU,1\nAS,2\n" * 4)
    assert "'None': 4" in bnc("fit", "n.csv", "--target", "y", "-o", "m")[2]
    bnc("fit", "n.csv", "--target", "y", "--order", "None,1,2", "--missing", "", "-o", "m")
    _, out, err = bnc("predict", "m", "n.csv")
    assert ([row[0] for row in rows_of(out)[1:4]], err) == (["None", "1", "2"], "")
    assert (
        "'NA': 4" in bnc("fit", "n.csv", "--target", "region", "--order", "NA,EU,AS", "-o", "m")[2]
    )


def test_whole_numbers_too_long_for_floats_stay_apart(bnc):
    rows = "".join(f"{2**60 + i},{2**61 + i % 2}\n" for i in range(4))
    fit_file(bnc, "x,y\n" + rows * 5)
    assert predict_file(bnc, f"x\n{2**60 + 3}\n{2**60}\n")[0] == [str(2**61 + 1), str(2**61)]
