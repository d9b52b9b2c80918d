import pytest

from toolglass.models.builtin.sheet_sql import total_among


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
