import pytest

from pipeline.speech.names import holds_name, same_name


@pytest.mark.parametrize(
    ("a", "b", "same", "holds"),
    [
        ("Ruiz, Zoë", "Dr Zoe Ruiz (she/her)", True, True),
        ("王伟", "王 伟", True, True),
        ("Ada Moss | Acme", "Ada Moss", False, True),
        ("Room 2 (Ada Moss)", "Ada Moss", False, True),
        ("Ada", "Ada Moss", False, False),
        ("Ada Moss", "Ada Ng", False, False),
        ("Dr", "Prof", False, False),
    ],
)
def test_names_are_compared_as_people_write_them(a, b, same, holds):
    assert (same_name(a, b), holds_name(a, b)) == (same_name(b, a), holds_name(b, a))
    assert (same_name(a, b), holds_name(a, b)) == (same, holds)
