import pytest

from tests.sheet_reading import asking
from toolglass.models.builtin.sheet_sql import Dialect, total_among


@pytest.mark.parametrize(
    ("factors", "total"),
    [
        (["Units", "Revenue"], "Revenue"),
        (["Line total", "Qty"], "Line total"),
        (["Quantity", "Price"], None),
        (["Units", "Revenue per unit"], None),
        (["Revenue", "Commission"], None),
    ],
)
def test_a_total_is_not_multiplied_by_its_quantity_again(factors, total):
    assert total_among(factors) == total


@pytest.mark.parametrize(
    ("where", "filters"),
    [
        ('country = "Peru" AND 2019 > 5', [("Country", "=", "Peru"), ("2019", ">", "5")]),
        ("2020 BETWEEN 1 AND 2 AND 2019 = 7", [("2020", ">=", "1"), ("2020", "<=", "2"), ("2019", "=", "7")]),
        ("2020 IN (1, 2) AND 2019 IS NULL", [("2020", "=", "1"), ("2020", "=", "2"), ("2019", "=", "")]),
    ],
)
def test_a_column_named_for_a_year_is_not_taken_for_a_value(where, filters):
    [dataset] = asking.tables("Country,2019,2020|Peru,7,2|Chile,3,1|Fiji,4,9")
    [given] = Dialect(dataset).calls_for(f"SELECT COUNT(*) WHERE {where}", str)
    assert [tuple(each.values()) for each in given["filters"]] == filters
