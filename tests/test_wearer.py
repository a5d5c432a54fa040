from herdmark import Pig, Spot
from herdmark.pigs.wearer import wearer

LEFT = Pig(0, 0, 300, 100, 0.9, head=(30, 50))
RIGHT = Pig(0, 40, 300, 100, 0.9, head=(270, 90))


def test_where_boxes_overlap_the_nearest_head_wears_the_tag():
    assert wearer(Spot(250, 60, 20, 1), [LEFT, RIGHT]) is RIGHT
    assert wearer(Spot(50, 80, 20, 1), [LEFT, RIGHT]) is LEFT


def test_a_toss_up_has_no_wearer():
    assert wearer(Spot(150, 70, 20, 1), [LEFT, RIGHT]) is None


def test_a_tag_outside_every_box_or_as_large_as_the_pig_has_no_wearer():
    assert wearer(Spot(30, 300, 20, 1), [LEFT]) is None
    assert wearer(Spot(30, 50, 250, 1), [LEFT]) is None
