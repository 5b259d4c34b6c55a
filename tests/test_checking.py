import pytest
from ethobook.checking import NotYet, check


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (..., "Replace the"),
        ("two", "numeric"),
        ([2, 2], "be one number"),
        (4, "You squared it"),
        (3, "^Add them"),
        (float("nan"), "^Add them"),
    ],
)
def test_each_kind_of_wrong_answer_gets_its_hint(answer, message):
    with pytest.raises(NotYet, match=message):
        check(answer, 2, hint="Add them.", praise="", mistakes={"You squared it.": 4})


@pytest.mark.parametrize(("answer", "message"), [([0.7, 0.2], "order"), ([20, 70], "percentage")])
def test_usual_slips_need_no_hint_of_their_own(answer, message):
    with pytest.raises(NotYet, match=message):
        check(answer, [0.2, 0.7], hint="", praise="")
